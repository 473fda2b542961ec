// Reads back what report_packing.py has packed: columns of numbers, and the libraries.

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// The first bytes of all numbers come first, then all second bytes, and so on.
async function unpackColumn({ array, bytes }) {
  const Numbers = { Uint32Array, Float64Array }[array];
  const planes = await unpack(bytes);
  const width = Numbers.BYTES_PER_ELEMENT;
  const ordered = new Uint8Array(planes.length);
  for (let byte = 0, from = 0; byte < width; byte++) {
    for (let to = byte; to < ordered.length; to += width) ordered[to] = planes[from++];
  }
  return new Numbers(ordered.buffer);
}

async function unpackColumns(columns) {
  const named = Object.entries(columns).map(async ([name, column]) => [name, await unpackColumn(column)]);
  return Object.fromEntries(await Promise.all(named));
}

async function scriptAddress(base64) {
  return URL.createObjectURL(new Blob([await unpack(base64)], { type: "text/javascript;charset=utf-8" }));
}

// Plotly is a classic script, which defines the global `Plotly`.
async function loadPlotly(base64) {
  const src = await scriptAddress(base64);
  await new Promise((onload, onerror) => document.head.append(element("script", { src, onload, onerror })));
}

// DataTables comes as a module, which hands it out as a part of its jQuery.
async function loadDataTable(base64) {
  return (await import(await scriptAddress(base64))).jQuery.fn.dataTable;
}
