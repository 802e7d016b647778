// Loaded once for each tab. Python calls these through browser.py.
window.aira ??= (() => {
  // What is revealed may still be drawn or moved for a moment. The operator's own scrolling ends the wait.
  const waiting = new Map();
  const stop = (selector) => clearInterval(waiting.get(selector));
  for (const event of ["wheel", "touchmove", "pointerdown", "keydown"]) {
    addEventListener(event, () => [...waiting.keys()].forEach(stop), { passive: true });
  }

  // Forms are plain boxes, so that they keep their values. Enter presses the button that is marked as theirs.
  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Enter" || !target.matches("[data-testid=stTextInput] input")) return;
    const form = target.closest("[class*=st-key-editor-]");
    setTimeout(() => form?.querySelector("[class*=st-key-submit-] button")?.click(), 150);
  }, true);

  // On a phone the menu covers the page, so a choice in it closes it.
  addEventListener("click", ({ target }) => {
    if (innerWidth > 640 || !target.closest("[data-testid=stSidebar] a")) return;
    document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  }, true);

  return {
    reveal(selector, options) {
      let tries = 12;
      stop(selector);
      waiting.set(selector, setInterval(() => {
        const drawn = [...document.querySelectorAll(selector)].filter((each) => !each.closest("[data-stale=true]"));
        drawn.at(-1)?.scrollIntoView(options);
        if (!--tries) stop(selector);
      }, 120));
    },
    save(name, base64) {
      const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
      const link = Object.assign(document.createElement("a"), { download: name });
      link.href = URL.createObjectURL(new Blob([bytes]));
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    },
  };
})();
