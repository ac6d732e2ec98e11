import streamlit as st

from cfcore.web import failures, server
from cfcore.web.navigation import main

app = st.App(
    main,
    routes=server.routes,
    middleware=server.middleware,
    lifespan=server.lifespan,
    exception_handlers=failures.handlers,
    on_script_error=failures.show,
)
