"""Tabs that are wiped and used again. A new one spends a second of CPU on compiling Streamlit's scripts."""

from collections import defaultdict

from playwright.sync_api import Page

from tests.browser.harness import LAPTOP, PATIENCE, Watch

_BLANK = "/healthz"  # on the server's own origin, so that the tab keeps its process
# With no graphics card, Streamlit's spinners and fades are painted by the CPU sixty times a second.
_HOLD_STILL = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("*, ::before, ::after { animation: 0s !important; transition: 0s !important }");
    document.adoptedStyleSheets.push(sheet);
}"""
# What these calls leave behind cannot be wiped, so their tab is not used again.
_LASTING = (
    *("on", "once", "route", "route_web_socket", "add_init_script", "expose_function", "expose_binding"),
    *("set_extra_http_headers", "grant_permissions", "set_geolocation", "new_cdp_session"),
    *("emulate_media", "add_locator_handler", "set_default_timeout", "set_default_navigation_timeout"),
)


class Tab:
    """A page in a browser profile of its own."""

    def __init__(self, browser, url, options):
        self.options, self.is_spoilt = options, False
        context = browser.new_context(**{"base_url": url, "viewport": LAPTOP, **options})
        context.set_default_timeout(PATIENCE)
        context.add_init_script(_HOLD_STILL)
        self.watch, self.page = Watch(context), context.new_page()
        self._devtools = context.new_cdp_session(self.page)
        for owner in (context, self.page):
            self._notice(owner, _LASTING)
        self._notice(context.clock, ("install", "set_fixed_time", "set_system_time"))

    def _notice(self, owner, names):
        def noticed(method):
            def call(*arguments, **options):
                self.is_spoilt = True
                return method(*arguments, **options)

            return call

        for name in set(names) & set(dir(owner)):
            setattr(owner, name, noticed(getattr(owner, name)))

    def show(self, viewport, color_scheme):
        self.page.set_viewport_size(viewport)
        Page.emulate_media(self.page, color_scheme=color_scheme)  # which, called this way, does not spoil it

    def wipe(self):
        """Leave nothing of the last visitor but the files in the cache."""
        page, context = self.page, self.page.context
        for other in context.pages[1:]:
            other.close()
        context.set_offline(False)
        page.goto(_BLANK)
        page.evaluate("localStorage.clear(); sessionStorage.clear(); window.name = ''")
        page.mouse.move(0, 0)
        self._devtools.send("Page.resetNavigationHistory")
        context.clear_cookies()
        self.watch.faults.clear()  # of the page that was left in mid-load


class SpareTabs:
    """Wiped tabs on one address, by the options that they were opened with."""

    def __init__(self):
        self._spare = defaultdict(list)

    def take(self, options):
        spare = self._spare[repr(options)]
        return spare.pop() if spare else None

    def keep(self, tab):
        if tab.is_spoilt or tab.page.is_closed():
            tab.page.context.close()
        else:
            tab.wipe()
            self._spare[repr(tab.options)].append(tab)
