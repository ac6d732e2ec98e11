// Objects kept in the browser. `place` is "localStorage" or "sessionStorage".
// Storage can be blocked or full, and the page then carries on without it.

export function recall(place, key) {
  try {
    return JSON.parse(window[place].getItem(key)) ?? {};
  } catch {
    return {};
  }
}

export function remember(place, key, value) {
  try {
    Object.keys(value).length ? window[place].setItem(key, JSON.stringify(value)) : window[place].removeItem(key);
  } catch {}
}
