"""A one-course LMS. Open edX's code signs the launches and checks the tokens; the routes are ours.

Run by the peers' own Python: edx_platform.py PORT TOOL_URL
"""

import sys
from html import escape

import django
from Cryptodome.PublicKey import RSA
from django.conf import settings
from flask import Flask, abort, request

settings.configure(
    SECRET_KEY="tests only",
    PLATFORM_NAME="Open edX",
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"],
)
django.setup()

from lti_consumer.data import Lti1p3LaunchData  # noqa: E402
from lti_consumer.lti_1p3.consumer import LtiAdvantageConsumer  # noqa: E402

PORT, TOOL = int(sys.argv[1]), sys.argv[2]
HERE = f"http://localhost:{PORT}"
KEY = RSA.generate(2048).export_key().decode()
PEOPLE = {"ada": ("staff", "Ada Quill"), "sam": ("student", "Sam Okoro")}

app = Flask(__name__)
links, scores = {}, []


def consumer(link=f"{TOOL}/lti/launch"):
    return LtiAdvantageConsumer(
        iss=HERE,
        lti_oidc_url=f"{TOOL}/lti/login",
        lti_launch_url=link,
        client_id="cflab",
        deployment_id="1",
        rsa_key=KEY,
        rsa_key_id="edx",
        redirect_uris=[f"{TOOL}/lti/launch"],
        tool_keyset_url=f"{TOOL}/lti/keys",
    )


@app.get("/course/<user>")
def course_page(user):
    """The tool is framed, as an LMS does by default."""
    links[user] = request.args["link"]
    data = Lti1p3LaunchData(user_id=user, user_role=PEOPLE[user][0], config_id="1", resource_link_id="lab")
    source = escape(consumer(links[user]).prepare_preflight_url(data))
    return f'<iframe title="Tool" src="{source}" width="800" height="600"></iframe>'


@app.get("/authorize")
def authorize():
    user = request.args["login_hint"]
    role, name = PEOPLE[user]
    platform = consumer(links[user])
    platform.set_user_data(user, role, full_name=name, email_address=f"{user}@example.edu")
    platform.set_resource_link_claim("lab")
    platform.set_context_claim("course-v1:Example+NET101+2027", context_title="Networks")
    platform.enable_ags(f"{HERE}/lineitems", f"{HERE}/lineitems/1")
    platform.enable_nrps(f"{HERE}/members")
    fields = platform.generate_launch_request(request.args.to_dict())
    inputs = "".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in fields.items())
    action = escape(request.args["redirect_uri"])
    return f'<form method="post" action="{action}">{inputs}</form><script>document.forms[0].submit()</script>'


@app.get("/keys")
def keys():
    return consumer().get_public_keyset()


@app.post("/token")
def token():
    return consumer().access_token(request.form.to_dict())


def require(scope):
    bearer = request.headers["Authorization"].removeprefix("Bearer ")
    if not consumer().check_token(bearer, [f"https://purl.imsglobal.org/spec/{scope}"]):
        abort(403)


@app.post("/lineitems/1/scores")
def take_score():
    require("lti-ags/scope/score")
    scores.append(request.get_json(force=True))
    return {}, 201


@app.get("/members")
def members():
    require("lti-nrps/scope/contextmembership.readonly")
    roles = LtiAdvantageConsumer._get_user_roles
    return {
        "members": [
            {"user_id": user, "name": name, "email": f"{user}@example.edu", "roles": roles(role)}
            for user, (role, name) in PEOPLE.items()
        ]
    }


@app.get("/gradebook")
def gradebook():
    return scores


app.run(host="127.0.0.1", port=PORT)
