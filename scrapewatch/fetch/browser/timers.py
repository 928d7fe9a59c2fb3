"""Scripts that let a page's next seconds pass at once, so that a placeholder is replaced without our waiting."""

LOOK_AHEAD = 3000
"""Milliseconds."""

TRACK = """(() => {
    const {setTimeout, setInterval, clearTimeout, fetch} = window;
    const {send} = XMLHttpRequest.prototype;
    const pending = new Map();
    let skipped = 0, requests = 0, hasRun = false;
    const now = () => performance.now() + skipped;

    const tracked = (start, repeats) => (action, delay, ...given) => {
        // A short timer has run by the time that the page is at rest, or it drives an animation.
        if (!(delay >= 100)) return start(action, delay, ...given);
        const timer = {due: now() + Number(delay)};
        const run = () => {
            timer.due = now() + Number(delay);
            hasRun = true;
            if (!repeats) window.clearTimeout(id);
            return typeof action === "function" ? action.apply(window, given) : window.eval(action);
        };
        const id = start(run, delay);
        pending.set(id, Object.assign(timer, {run}));
        return id;
    };
    window.setTimeout = tracked(setTimeout, false);
    window.setInterval = tracked(setInterval, true);
    window.clearTimeout = window.clearInterval = id => {
        pending.delete(Number(id));
        clearTimeout(id);
    };
    window.fetch = (...given) => (requests++, fetch(...given));
    XMLHttpRequest.prototype.send = function (...given) {
        requests++;
        return send.apply(this, given);
    };

    // Stops at a request, or the timer that gives that request up would run before its answer.
    window[Symbol.for("scrapewatch.skip")] = async most => {
        const start = now(), before = requests;
        for (let ran = 0; requests === before && ran < 100; ran++) {
            const [timer] = [...pending.values()].sort((one, other) => one.due - other.due);
            if (!timer || timer.due > start + most) break;
            skipped += Math.max(timer.due - now(), 0);
            try { timer.run(); } catch (error) { reportError(error); }
            await new Promise(resume => setTimeout(resume));
        }
        // Also of a timer that ran by itself, perhaps just after the page was read.
        const passed = hasRun ? Math.max(now() - start, 1) : 0;
        hasRun = false;
        return passed;
    };
})()"""

SKIP = """most => window[Symbol.for("scrapewatch.skip")]?.(most) ?? 0"""
"""Runs the timers that are due within `most`, and tells how much time that stood for: 0 if none has run."""
