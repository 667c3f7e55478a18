// Helpers that build DOM nodes. Strings become text nodes and no markup is parsed, so outside text stays text.

export type Child = Node | string | null | undefined | false;

const present = (children: Child[]) => children.filter((child): child is Node | string => Boolean(child));

/** Creates an element from a tag with its classes, and its children, as in `el('p.note.faint', 'text')`. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag as Tag);
  node.classList.add(...classes.filter(Boolean));
  node.append(...present(children));
  return node;
}

export function fill(node: Element, ...children: Child[]): void {
  node.replaceChildren(...present(children));
}

/**
 * Makes a node's content equal to newly built `children`, and changes only what differs. Unlike `fill`, this leaves
 * the focus, the selection and opened details as they were, and does not make a screen reader repeat itself.
 */
export function patch(node: Element, ...children: Child[]): void {
  const wanted = present(children).map((child) => (typeof child === 'string' ? new Text(child) : child));
  const existing = [...node.childNodes];
  for (const [index, fresh] of wanted.entries()) {
    const old = existing[index];
    if (!old) node.append(fresh);
    else if (old.nodeName !== fresh.nodeName) old.replaceWith(fresh);
    else if (old instanceof Element) patchElement(old as HTMLElement, fresh as HTMLElement);
    else if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  }
  for (const surplus of existing.slice(wanted.length)) surplus.remove();
}

function patchElement(old: HTMLElement, fresh: HTMLElement): void {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === 'open' || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    // The security policy forbids setting a style as an attribute.
    else if (name === 'style') old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  patch(old, ...fresh.childNodes);
}

export function svg(tag: string, attributes: Record<string, string | number>, ...children: Node[]): SVGElement {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

export function button(label: string, onClick: () => void): HTMLButtonElement {
  const node = el('button', label);
  node.type = 'button';
  node.onclick = onClick;
  return node;
}

/** Returns a link if the address is http(s), and plain text otherwise. */
export function outsideLink(text: string, url: string): HTMLElement {
  if (!/^https?:\/\//i.test(url)) return el('span', text);
  return Object.assign(el('a', text), { href: url, target: '_blank', rel: 'noopener noreferrer' });
}
