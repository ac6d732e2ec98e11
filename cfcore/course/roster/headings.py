"""What the headings of a roster mean, as each vendor and language writes them."""

import unicodedata

FIELDS = {
    "name": "Full name",
    "first_name": "First name",
    "last_name": "Last name",
    "sortable_name": "Surname, first name",
    "email": "Email",
    "username": "Username",
    "student_id": "Student id",
    "lms_id": "Canvas id",
    "section": "Section",
    "role": "Role",
    "status": "Status",
}

# Where a file has several headings for one field, the earliest listed here wins.
_HEADINGS = {
    "name": """full name, student name, display name, name, names, student, students, participant, learner,
        vollständiger name, nom complet, nom, étudiant, nombre completo, nombre, estudiante, alumno,
        nome completo, nome, aluno, studente, naam, namn, navn, nimi, 姓名, 氏名, 名前, 이름, фио, الاسم""",
    "first_name": """first name, first names, given name, given names, forename, forenames, first, vorname,
        prénom, nombres, primeiro nome, voornaam, förnamn, fornavn, etunimi, imię, křestní jméno, jméno, ad,
        adı, имя, ім'я, όνομα, 名, 名字, الاسم الأول, שם פרטי""",
    "last_name": """last name, surname, family name, last, nachname, familienname, nom de famille, apellidos,
        apellido, sobrenome, apelido, cognome, achternaam, efternamn, etternavn, efternavn, sukunimi,
        nazwisko, příjmení, soyad, soyadı, фамилия, прізвище, επώνυμο, επίθετο, 姓, 姓氏, 성, الاسم الأخير,
        اسم العائلة, שם משפחה""",
    "sortable_name": "sortable name, last name first name, last first",
    "email": """email address, email, student email, university email, school email, campus email, emails,
        primary email, mail, e-mail-adresse, adresse de courriel, adresse e-mail, adresse mail, courriel,
        dirección de correo, dirección email, correo electrónico, correo, endereço de e-mail, indirizzo email,
        e-mailadres, e-postadress, e-postadresse, e-post, sähköpostiosoite, adres e-mail, e-posta adresi,
        e-posta, адрес электронной почты, электронная почта, 电子邮件地址, 电子邮件, 邮箱, 電子郵件,
        メールアドレス, 이메일 주소, 이메일, عنوان البريد الإلكتروني, البريد الإلكتروني""",
    "username": """sis login id, username, usernames, login id, login, netid, user, anmeldename, benutzername,
        nom d'utilisateur, identifiant, nombre de usuario, usuario, nome de usuário, nome utente,
        gebruikersnaam, användarnamn, brukernavn, käyttäjätunnus, nazwa użytkownika, kullanıcı adı, логин,
        用户名, ユーザ名, ユーザー名, 사용자명, اسم المستخدم""",
    "student_id": """sis user id, student id, orgdefinedid, sid, id number, student number, student no,
        sis id, university id, campus id, banner id, emplid, uid, uin, matriculation number,
        student id number, registration number, roll number, roll no,
        matrikelnummer, id-nummer, teilnehmer-id, studenten-id,
        numéro d'identification, numéro d'étudiant, numéro étudiant, code étudiant, matricule, número de id,
        id de estudiante, id del alumno, matrícula, número de identificação, codice identificativo, matricola,
        studentnummer, tunnistenumero, numer id, numer indeksu, öğrenci numarası, индивидуальный номер, 学号,
        學號, 学籍番号, idナンバー, 학번, رقم المعرف, id, user id""",
    "lms_id": "canvas user id, canvas id, lms id",
    "section": """section, sections, section name, lab section, section number, groups, group, lab group,
        tutorial group, tutorial, recitation, gruppen, gruppe, abschnitt, sektion, groupes, groupe, sección,
        grupos, grupo, seção, turma, gruppi, sezione, groepen, groep, sectie, grupper, ryhmät, grupy, gruplar,
        группы, группа, 小组, 班级, グループ, 그룹, المجموعات, child course id""",
    "role": "role, roles, course role, rolle, rollen, rôle, rôles, rol, papel, ruolo, роль, 角色",
    "status": """availability, available, enrolment status, enrollment status, status, verfügbarkeit,
        disponibilité, disponibilidad, disponibilidade, disponibilità, beschikbaarheid, statut, estado""",
}


def folded(text: str) -> str:
    """Text without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def words(listed: str) -> list[str]:
    return [folded(word) for word in listed.split(",")]


_KNOWN = {field: words(listed) for field, listed in _HEADINGS.items()}


def recognised(headings: list[str]) -> dict[str, int]:
    """The position of each field that these headings name."""
    # Spreadsheets repeat headings; the first of them counts.
    positions = {folded(heading): position for position, heading in reversed(list(enumerate(headings)))}
    found = {
        field: [positions[word] for word in known if word in positions] for field, known in _KNOWN.items()
    }
    return {field: places[0] for field, places in found.items() if places}
