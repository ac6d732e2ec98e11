// How every page takes clicks and keys. It is inline, so that it is at work before the first of them.
(() => {
  const PAUSE_MS = 600;
  const PATIENCE_MS = 5000;
  // Streamlit turns a container's key into a class. web/ui/editing.py gives these keys.
  const FORM = "[class*=st-key-typing-]";

  // The second click of a double click would act again, or on whatever had taken the button's place.
  let beganOnButton;
  addEventListener("click", (event) => {
    if (event.detail <= 1) beganOnButton = event.target.closest(".stButton, .stFormSubmitButton, .cf-button, .cf-editor button");
    else if (beganOnButton) event.stopPropagation(), event.preventDefault();
  }, true);

  // A second post would drop the answer to the first, which may have used up a link or ended a sign-in.
  let posted;
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.method !== "post") return;
    if (event.timeStamp - posted < PATIENCE_MS) event.preventDefault();
    else posted = event.timeStamp;
  });
  addEventListener("pageshow", () => (posted = undefined));

  // Streamlit sends a box's text only when the box is left, so a reload would lose the text being typed.
  let timer;
  addEventListener("input", ({ target }) => {
    if (!target.matches(`${FORM} :is(.stTextInput input, .stTextArea textarea)`)) return;
    clearTimeout(timer);
    const send = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true });
    timer = setTimeout(() => target === document.activeElement && target.dispatchEvent(send), PAUSE_MS);
  });

  // Enter in a one-line box presses the form's main button, once Streamlit has taken in the box's text.
  addEventListener("keydown", ({ key, target, isTrusted, isComposing, repeat }) => {
    if (key !== "Enter" || !isTrusted || isComposing || repeat || !target.matches(`${FORM} .stTextInput input`)) return;
    setTimeout(() => target.closest(FORM)?.querySelector("[class*=st-key-submit-] button")?.click());
  }, true);
})();
