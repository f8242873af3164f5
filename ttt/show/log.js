// The finished games of one site and one set of rules, in whichever page or tab they were played.

/** Tells the other boards on this page, as the "storage" event tells those in other tabs. */
const LOGGED = "ttt-logged";

function gameLog({ isStandard, variants, rows, cols, k }) {
  // A folder of reports is a site. So is a Jupyter server, whose address follows the tab in front.
  const reports = document.querySelector('meta[name="generator"][content="ttt"]');
  const site = reports ? new URL(".", location.href).pathname : "jupyter";
  const rules = isStandard ? {} : { rules: variants, rows, cols, k };
  const prefix = `${["ttt", ...Object.values(rules)].join("-")} ${site} `;

  // An entry is [time, ...fields] under a key of its own, so no page can overwrite another's. A
  // time alone marks a clearing. Local storage lasts, but Firefox gives each file its own; there
  // the tab's session storage carries games from page to page. Memory serves if both are refused.
  const entries = new Map();

  function eachStore(use) {
    for (const name of ["localStorage", "sessionStorage"]) {
      try {
        use(window[name]);
      } catch {}
    }
  }

  /** Bring all the stores into step. Gives the games, earliest first. */
  function merged() {
    eachStore((store) => {
      for (const key of Object.keys(store)) {
        if (key.startsWith(prefix) && !entries.has(key)) entries.set(key, JSON.parse(store[key]));
      }
    });
    const all = [...entries].sort(([, one], [, other]) => one[0] - other[0]);
    const cleared = all.findLastIndex(([, entry]) => entry.length === 1);
    eachStore((store) =>
      all.forEach(([key, entry], index) => {
        if (index < cleared) store.removeItem(key);
        else store[key] ??= JSON.stringify(entry);
      }),
    );
    return all.slice(cleared + 1).map(([key, entry]) => [...entry.slice(1), key.slice(prefix.length)]);
  }

  function add(fields) {
    merged();
    const time = Math.max(Date.now(), ...[...entries.values()].map(([time]) => time + 1));
    const uid = "g" + crypto.getRandomValues(new Uint32Array(2)).join("g");
    entries.set(prefix + uid, [time, ...fields]);
    merged();
    dispatchEvent(new Event(LOGGED));
  }

  function download() {
    const field = (text) => `"${text.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
    const games = merged();
    const fields = games.map((game, index) => [index + 1, ...game, ...Object.values(rules)]);
    const lines = fields.map((row) => row.map(String).map(field).join(",") + "\r\n");
    const header = ["\ufeffgame,x,o,moves,winner,helped,uid", ...Object.keys(rules)].join(",") + "\r\n";
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([header, ...lines], { type: "text/csv" }));
    const kind = isStandard ? "" : `${rows}x${cols} k${k} ${variants}`;
    const lastGame = games.at(-1).at(-1).slice(1, 7);
    link.download = `ttt games ${kind} ${lastGame}.csv`.replace(/ +/g, "-");
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  return { add, download, clear: () => add([]), count: () => merged().length };
}
