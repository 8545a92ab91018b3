/**
 * Runs in the page, so it uses nothing from outside itself. Returns what makes the page hard to read: anything that
 * scrolls or sticks out sideways, a word that is broken across lines although it is short, text that is squeezed into a
 * narrow column, and text whose contrast is under WCAG's 4.5 to 1.
 */
export function legibilityFaults(): string[] {
  const faults = new Set<string>();
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
      const value = channels(colour)[at] / 255;
      return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    }, 0);
  const backgroundOf = (element) => {
    const { backgroundColor } = getComputedStyle(element);
    return channels(backgroundColor)[3] === 0 ? backgroundOf(element.parentElement) : backgroundColor;
  };
  const linesOf = (node, from, to) => {
    const range = new Range();
    range.setStart(node, from);
    range.setEnd(node, to);
    // An ellipsis gives its line a second rectangle.
    return [...new Map([...range.getClientRects()].map((line) => [line.top, line])).values()];
  };

  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) faults.add(`the page is ${scrollWidth} px wide`);
  for (const panel of document.querySelectorAll(".panel"))
    if (panel.scrollWidth > panel.clientWidth) faults.add(`overflows its panel: ${panel.textContent.slice(0, 30)}`);

  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const [text, element] = [node.textContent, node.parentElement];
    if (!text.trim() || !element.checkVisibility()) continue;
    const lines = linesOf(node, 0, text.length);
    if (lines.length > 3 && lines.every(({ width }) => width < 120)) faults.add(`squeezed: ${text.slice(0, 40)}`);
    for (const { 0: word, index } of text.matchAll(/(?<!\S)\w{2,16}(?!\S)/g))
      if (linesOf(node, index, index + word.length).length > 1) faults.add(`broken: ${word}`);
    const both = [getComputedStyle(element).color, backgroundOf(element)].map((colour) => luminance(colour) + 0.05);
    const contrast = Math.max(...both) / Math.min(...both);
    if (contrast < 4.5) faults.add(`a contrast of ${contrast.toFixed(1)}: ${text.slice(0, 40)}`);
  }
  return [...faults];
}
