// Makes the IndexedDB databases of Playwright's storage state in this origin. One that exists is replaced.
async (databases) => {
  const SPECIALS = { undefined: undefined, null: null, NaN: Number.NaN, Infinity: Infinity, "-Infinity": -Infinity, "-0": -0 };
  const ARRAYS = {
    i8: Int8Array,
    ui8: Uint8Array,
    ui8c: Uint8ClampedArray,
    i16: Int16Array,
    ui16: Uint16Array,
    i32: Int32Array,
    ui32: Uint32Array,
    f32: Float32Array,
    f64: Float64Array,
    bi64: BigInt64Array,
    bui64: BigUint64Array,
  };
  const bytesOf = (base64) => Uint8Array.from(atob(base64), (it) => it.charCodeAt(0)).buffer;

  // Playwright tags each value that JSON can't hold, and numbers objects so that they can refer to each other.
  function decode(tagged, seen = new Map()) {
    if (typeof tagged !== "object" || tagged === null) return tagged;
    if (Array.isArray(tagged)) return decodeCollection(tagged, seen.size + 1, seen);
    if ("ref" in tagged) return seen.get(tagged.ref);
    if ("v" in tagged) return SPECIALS[tagged.v];
    if ("d" in tagged) return new Date(tagged.d);
    if ("bi" in tagged) return BigInt(tagged.bi);
    if ("r" in tagged) return new RegExp(tagged.r.p, tagged.r.f);
    if ("ta" in tagged) return new ARRAYS[tagged.ta.k](bytesOf(tagged.ta.b));
    if ("ab" in tagged) return bytesOf(tagged.ab.b);
    // Earlier versions of Playwright write arrays and objects so.
    if ("a" in tagged) return decodeCollection(["a", ...tagged.a], tagged.id, seen);
    if ("o" in tagged) return decodeCollection(["o", ...tagged.o.flatMap(({ k, v }) => [k, v])], tagged.id, seen);
    throw new Error(`a value of the unknown kind ${Object.keys(tagged)}`);
  }

  // An object or a map has its keys and values in turn.
  function decodeCollection([kind, ...items], id, seen) {
    const made = { a: [], o: {}, m: new Map(), s: new Set() }[kind];
    if (!made) throw new Error(`a value of the unknown kind ${kind}`);
    seen.set(id, made);
    const parts = items.map((item) => decode(item, seen));
    for (const [at, part] of parts.entries()) {
      if (kind === "a") made.push(part);
      else if (kind === "s") made.add(part);
      else if (at % 2 === 0) continue;
      else if (kind === "m") made.set(parts[at - 1], part);
      else made[parts[at - 1]] = part;
    }
    return made;
  }

  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
      request.onblocked = () => reject(new Error("an open page is using its database"));
    });
  const pathOf = (holder) => holder.keyPathArray ?? holder.keyPath;
  const read = (record, part) => (`${part}Encoded` in record ? decode(record[`${part}Encoded`]) : record[part]);

  for (const { name, version, stores } of databases) {
    // Decoded first, so that a value that can't be read leaves the old database as it is.
    const records = stores.map((store) => store.records.map((record) => [read(record, "value"), read(record, "key")]));
    await done(indexedDB.deleteDatabase(name));
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const [at, store] of stores.entries()) {
        const made = opening.result.createObjectStore(store.name, { autoIncrement: store.autoIncrement, keyPath: pathOf(store) });
        for (const index of store.indexes) made.createIndex(index.name, pathOf(index), index);
        for (const [value, key] of records[at]) made.add(value, key);
      }
    };
    (await done(opening)).close();
  }
}
