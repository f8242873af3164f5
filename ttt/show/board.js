// The board to play on. It holds no strategy and no rules: every move, result and grade is
// looked up in the tables that the page carries.
(() => {
  const MARKUP = `
    <div class="ttt-choices">
      <label>Opponent <select name="opponent"></select></label>
      <label>Who begins <select name="side">
        <option value="X">You</option><option value="O">Opponent</option>
      </select></label>
      <label>Show <select name="hints">
        <option value="">Nothing</option>
        <option value="moves">Its moves</option>
        <option value="values">Move values</option>
      </select></label>
    </div>
    <div class="ttt-cells" role="group" aria-label="Board. Arrow keys move; Enter plays."></div>
    <p class="ttt-status" role="status"></p>
    <div class="ttt-actions">
      <button type="button" name="back">Take back</button>
      <button type="button" name="again">New game</button>
      <button type="button" name="download" title="The finished games, as a CSV file"></button>
    </div>`;
  const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
  const WORTH = { 1: "win", 0: "draw", "-1": "loss" };
  const PLACES = "top left,top,top right,left,centre,right,bottom left,bottom,bottom right";
  const place = (cell) => PLACES.split(",")[cell];

  /** Look-ups by position, where a position is the list of cells played so far. */
  function lookUps(tables) {
    const boards = tables.boards.split(" ");
    const numbers = new Map(boards.map((board, number) => [board, number]));
    const unfinished = boards.length - tables.winners.length;
    const marks = (played) =>
      tables.cellNames.map((_, cell) => "XO"[played.indexOf(cell) % 2] ?? ".");
    const number = (played) => numbers.get(marks(played).join(""));
    const row = (table, played) => table.rows[table.index[number(played)]];
    return {
      marks,
      row,
      /** "X", "O", "." for a draw, or undefined while the game goes on. */
      result: (played) => tables.winners[number(played) - unfinished],
      grades: (played) => row(tables.grades, played).map((grade) => tables.gradeNames[grade]),
    };
  }

  function pick(chances) {
    let left = Math.random();
    const cell = chances.findIndex((chance) => (left -= chance) < 0);
    return cell >= 0 ? cell : chances.findLastIndex((chance) => chance > 0);
  }

  /** The finished games. They outlast a reload, where the browser allows that. */
  function gameLog(key) {
    let games = [];
    try {
      games = JSON.parse(sessionStorage.getItem(key)) ?? [];
    } catch {}
    const field = (text) => `"${text.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
    return {
      count: () => games.length,
      add(fields) {
        const uid = "g" + crypto.getRandomValues(new Uint32Array(2)).join("g");
        games.push([String(games.length + 1), ...fields, uid]);
        try {
          sessionStorage.setItem(key, JSON.stringify(games));
        } catch {}
      },
      download() {
        const rows = games.map((game) => game.map(field).join(",") + "\r\n");
        const file = new Blob(["\ufeffgame,x,o,moves,winner,helped,uid\r\n", ...rows], {
          type: "text/csv",
        });
        const link = document.createElement("a");
        link.href = URL.createObjectURL(file);
        link.download = `ttt-games-${games.at(-1).at(-1).slice(1, 7)}.csv`;
        link.click();
        setTimeout(() => URL.revokeObjectURL(link.href), 60000);
      },
    };
  }

  function start(root) {
    const tables = JSON.parse(root.dataset.tables);
    const look = lookUps(tables);
    const log = gameLog("ttt " + location.pathname + tables.players.map((one) => one.name));
    root.innerHTML = MARKUP;
    root.classList.add("ttt-live");
    const control = (name) => root.querySelector(`[name="${name}"]`);
    const opponent = () => tables.players[control("opponent").selectedIndex];
    const mine = (move) => "XO"[move % 2] === control("side").value;
    const cells = tables.cellNames.map(() => document.createElement("button"));
    let played, helped;

    function newGame() {
      for (const option of control("side").options) {
        option.disabled = !opponent().seats.some((seat) => seat !== option.value);
        if (option.disabled) control("side").selectedIndex = 1 - option.index;
      }
      [played, helped] = [[], false];
      reply();
    }

    function play(cell) {
      if (look.result(played) || played.includes(cell)) return;
      helped ||= Boolean(control("hints").value);
      played.push(cell);
      reply();
    }

    function reply() {
      if (!look.result(played) && !mine(played.length)) {
        played.push(pick(look.row(opponent().moves, played)));
      }
      const result = look.result(played);
      if (result) {
        const [x, o] = [0, 1].map((move) => (mine(move) ? "human" : opponent().name));
        const moves = played.map((cell) => tables.cellNames[cell]).join(" ");
        log.add([x, o, moves, result === "." ? "draw" : result, helped ? "yes" : "no"]);
      }
      draw();
    }

    const myLastMove = () => played.findLastIndex((_, move) => mine(move));

    function takeBack() {
      if (myLastMove() < 0) return;
      [played, helped] = [played.slice(0, myLastMove()), true];
      draw();
    }

    /** The last move that changed the result with best play, or -1. */
    function decidingMove() {
      const costly = (cell, move) =>
        ["blunder", "missed win"].includes(look.grades(played.slice(0, move))[cell]);
      return played.findLastIndex(costly);
    }

    function ending(result, move) {
      const name = opponent().name;
      const won = result === control("side").value;
      const outcome = result === "." ? "A draw." : won ? "You win." : `${name} wins.`;
      if (move < 0) return `${outcome} Neither side gave anything away.`;
      const whose = mine(move) ? "your" : "its";
      const cost = result === "." ? "let a forced win go" : "lost the game";
      return `${outcome} Move ${move + 1}, ${whose} ${"XO"[move % 2]} in the orange frame, ${cost}.`;
    }

    /** What to write in an empty cell, and how to colour it. */
    function hint(cell) {
      if (control("hints").value === "values") {
        const worth = WORTH[look.row(tables.values, played)[cell]];
        return [worth, worth];
      }
      const chance = control("hints").value && look.row(opponent().moves, played)[cell];
      return chance ? [`${Math.round(100 * chance)}%`, "likely"] : ["", ""];
    }

    function prompt() {
      const last = played.length ? `${opponent().name} took ${place(played.at(-1))}. ` : "";
      const hints = control("hints").value;
      if (hints === "values") return `${last}Each cell shows your result with best play.`;
      if (hints !== "moves") return `${last}Your move as ${control("side").value}.`;
      return look.row(opponent().moves, played).some(Boolean)
        ? `${last}The cells show what it would play in your place.`
        : `${last}It has no move of its own for this position.`;
    }

    function draw() {
      const marks = look.marks(played);
      const result = look.result(played);
      const deciding = result ? decidingMove() : -1;
      const line = tables.lines.find((line) => line.every((cell) => marks[cell] === result));
      cells.forEach((button, cell) => {
        const taken = marks[cell] !== ".";
        const [text, shade] = taken ? [marks[cell], "mark"] : result ? ["", ""] : hint(cell);
        button.textContent = text;
        button.className = shade && `ttt-${shade}`;
        button.classList.toggle("ttt-last", !result && cell === played.at(-1));
        button.classList.toggle("ttt-line", Boolean(line?.includes(cell)));
        button.classList.toggle("ttt-deciding", cell === played[deciding]);
        button.ariaDisabled = String(taken || Boolean(result));
        button.ariaLabel = `${place(cell)}: ${taken ? text : `empty ${text}`.trim()}`;
      });
      root.querySelector(".ttt-status").textContent = result ? ending(result, deciding) : prompt();
      control("back").ariaDisabled = String(myLastMove() < 0);
      control("download").disabled = !log.count();
      control("download").textContent = `Download (${log.count()})`;
    }

    cells.forEach((button, cell) => {
      button.type = "button";
      button.tabIndex = cell === 4 ? 0 : -1;
      button.onclick = () => play(cell);
      button.onfocus = () => cells.forEach((one) => (one.tabIndex = one === button ? 0 : -1));
      button.onkeydown = (event) => {
        if (!(event.key in ARROWS)) return;
        const [down, across] = ARROWS[event.key];
        cells[((Math.floor(cell / 3) + down + 3) % 3) * 3 + ((cell + across + 3) % 3)].focus();
        event.preventDefault();
        event.stopPropagation();
      };
    });
    root.querySelector(".ttt-cells").append(...cells);
    control("opponent").append(...tables.players.map((one) => new Option(one.name)));
    control("opponent").selectedIndex = tables.chosen;
    control("opponent").onchange = control("side").onchange = control("again").onclick = newGame;
    control("hints").onchange = draw;
    control("back").onclick = takeBack;
    control("download").onclick = log.download;
    newGame();
  }

  document.querySelectorAll(".ttt-play:not(.ttt-live)").forEach(start);
})();
