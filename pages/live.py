from cfcore.course.people import STAFF
from cfcore.web.identity import require
from cfcore.web.teaching import parts, room

staff = require(*STAFF)
parts.style()
room.show(staff)
