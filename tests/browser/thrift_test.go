package browser_test

// Without a GPU, frames and pixels cost far more than the games do. These scripts save most of them.

// fewerFrames gives a page at most 20 frames a second. It adds no wait on a machine that is
// slower than that, or while arena catches up, which a frame does by only so many ticks.
const fewerFrames = `{
	const request = requestAnimationFrame;
	let last = 0;
	window.requestAnimationFrame = draw => {
		const ask = () => request(now => draw(last = now)), wait = last + 40 - performance.now();
		wait <= 0 || document.getElementById("status")?.textContent == "catching up" ? ask() : setTimeout(ask, wait);
	};
}`

// paintArenaSeldom lets one frame in two seconds reach the canvases of the page, and any in which one is resized.
const paintArenaSeldom = `{
	const request = requestAnimationFrame, pen = CanvasRenderingContext2D.prototype;
	window.painted = 0;
	let painting = 0, frame = 0;
	window.requestAnimationFrame = draw => request(now => {
		frame = now;
		if (!painted || now > painted + 2000) painted = painting = now;
		draw(now);
	});
	addEventListener("resize", () => painted = 0);
	for (const name of ["clearRect", "drawImage", "fill", "fillRect", "fillText", "stroke"]) {
		const usual = pen[name];
		pen[name] = function(...args) { if (painting == frame || !this.canvas.isConnected) usual.apply(this, args) };
	}
}`

// paintBrawlSeldom does so for brawl.
const paintBrawlSeldom = `{
	const usual = paint;
	window.painted = 0;
	paint = length => { if (!painted || performance.now() > painted + 2000) { painted = performance.now(); usual(length) } };
	true
}`
