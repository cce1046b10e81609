// Runs in the page, so it can use nothing from outside its own body.

/** The WCAG contrast of each visible text of dshlens's. Disabled controls are exempt. */
export function contrasts() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (const colour of ["white", ...layers]) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((byte) => byte / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const backgrounds = (element) =>
    element
      ? [...backgrounds(element.parentElement), getComputedStyle(element).backgroundColor]
      : [];
  const ownText = (element) =>
    element.placeholder ||
    [...element.childNodes].map((node) => (node instanceof Text ? node.data.trim() : "")).join("");

  return [...document.querySelectorAll(".dl, .dl *")]
    .filter((element) => ownText(element) && element.checkVisibility())
    .filter((element) => !element.closest(":disabled, [aria-disabled=true]"))
    .map((element) => {
      const { color } = getComputedStyle(element, element.placeholder ? "::placeholder" : null);
      const behind = backgrounds(element);
      const [one, other] = [behind, [...behind, color]].map((layers) => luminance(layers) + 0.05);
      return { text: ownText(element), ratio: Math.max(one / other, other / one) };
    });
}
