"""A page as one piece of HTML, with what its open shadow roots and its frames show."""

import json
from collections.abc import Callable
from typing import Any

from playwright.sync_api import Frame

_ROOTS = """const roots = [document];
    for (const root of roots)
        for (const element of root.querySelectorAll("*")) if (element.shadowRoot) roots.push(element.shadowRoot);"""
_PROGRESS = f"""() => {{
    if (!document.documentElement) return [false, 0];
    {_ROOTS}
    for (const frame of document.querySelectorAll("iframe[loading=lazy]")) frame.loading = "eager";
    const size = roots.reduce((sum, root) => sum + (root.documentElement ?? root).textContent.length, 0);
    return [document.readyState === "complete", size];
}}"""
_FLATTEN = f"""frames => {{
    if (!document.documentElement) return "";
    {_ROOTS}
    const isTop = window === top;
    const isUtf8 = document.characterSet === "UTF-8";
    if (isTop && isUtf8 && roots.length === 1 && !frames.length) return document.documentElement.outerHTML;
    // No script runs in this document, and nothing is loaded for it.
    const inert = document.implementation.createHTMLDocument();
    const shownIn = node => {{
        if (!node.shadowRoot) return node.childNodes;
        const shadow = [...node.shadowRoot.childNodes].filter(child => child.localName !== "style");
        return [...shadow, ...[...node.childNodes].filter(child => !child.assignedSlot)];
    }};
    const copy = (node, parent) => {{
        if (node instanceof HTMLSlotElement && node.getRootNode() !== document) {{
            const assigned = node.assignedNodes();
            for (const child of assigned.length ? assigned : node.childNodes) copy(child, parent);
            return;
        }}
        const twin = parent.appendChild(inert.importNode(node, node.localName === "template"));
        // Only the browser knows a frame's base address, and the encoding of a link's query.
        for (const name of ["href", "src"]) {{
            const link = node.matches?.("a, img") && node.getAttribute(name);
            const isUnclear = link && (!isTop || (!isUtf8 && /\\?.*[^ -~]/.test(link)));
            if (isUnclear && link[0] !== "#" && typeof node[name] === "string") twin.setAttribute(name, node[name]);
        }}
        for (const child of shownIn(node)) copy(child, twin);
        if (frames.includes(node)) parent.appendChild(inert.createComment(`frame-content ${{frames.indexOf(node)}}`));
    }};
    const holder = inert.createElement("div");
    copy(isTop ? document.documentElement : (document.body ?? document.documentElement), holder);
    return (isTop ? holder : holder.firstChild).innerHTML;
}}"""


class Snapshots:
    def __init__(self, top: Frame, is_same_site: Callable[[str], bool], timeout: float) -> None:
        self._top = top
        self._is_same_site = is_same_site
        self._timeout = timeout

    def frames(self) -> list[Frame]:
        """The page's own, and those whose content counts as part of it."""
        frames = [self._top]
        for frame in frames:
            frames += self._children(frame)
        return frames

    def progress(self) -> tuple[bool, int]:
        """Whether the page has loaded, and how much text it has."""
        states = [self.ask(frame, _PROGRESS) for frame in self.frames()]
        return all(is_loaded for is_loaded, _ in states), sum(size for _, size in states)

    def html(self, frame: Frame | None = None) -> str:
        """A frame's body follows its `<iframe>`, in a `<frame-content>`."""
        frame = frame or self._top
        children = self._children(frame)
        html: str = self.ask(frame, _FLATTEN, [child.frame_element() for child in children])
        for number, child in enumerate(children):
            content = f"<frame-content>{self.html(child)}</frame-content>"
            html = html.replace(f"<!--frame-content {number}-->", content, 1)
        return html

    def ask(self, frame: Frame, script: str, argument: object = None) -> Any:
        """Unlike `evaluate`, this gives up on a page whose script never yields."""
        answer = frame.wait_for_function(
            f"async argument => JSON.stringify(await ({script})(argument))",
            arg=argument,
            timeout=self._timeout * 1000,
            polling=50,
        )
        return json.loads(answer.json_value())

    def _children(self, frame: Frame) -> list[Frame]:
        return [
            child
            for child in frame.child_frames
            if not child.is_detached() and (child.url == "about:srcdoc" or self._is_same_site(child.url))
        ]
