from cfcore.course.people import MEMBERS
from cfcore.web.identity import require
from cfcore.web.teaching import doing, parts

person = require(*MEMBERS)
parts.style()
if (assignment_id := parts.number_in_address("id")) is None:
    doing.show_list(person)
else:
    doing.show_one(person, assignment_id)
