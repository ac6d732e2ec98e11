"""Plain HTTP routes beside the Streamlit pages. The server picks up every module here.

A module may expose:
- `routes`: Starlette routes. Those that touch the database are plain `def`, or use a thread pool.
- `cross_site`: paths that other sites may post to. Every other path refuses them.
- `chores`: pairs of (seconds, function), which every replica runs in the background.
"""
