"""What a student does to a notebook, in a real kernel."""

import cells
import nbformat
import pandas as pd
import pytest
from jupyter_client.manager import start_new_kernel

import ttt


def edited(number, *changes):
    notebook = cells.read(number)
    for old, new in changes:
        [cell] = [c for c in notebook.cells if c.cell_type == "code" and old in c.source]
        cell.source = cell.source.replace(old, new)
    return notebook


def test_changed_levels_give_new_results(tmp_path):
    notebook = edited(
        "02",
        (
            "level(*urgent, *counting,",
            "level(*urgent, rules.stop_fork, rules.centre, rules.corner, *counting,",
        ),
        ("[rules.fork, rules.stop_fork]", "[rules.fork]"),
    )
    done = cells.execute(notebook, tmp_path, out=str(tmp_path))
    assert "changed expert and ideal" in "".join(map(cells.shown, done.cells))
    assert cells.answer(done).endswith("proved unbeatable are: `expert`, `perfect`.")


def test_a_changed_loop_and_fitness_reach_the_tournament(tmp_path):
    options = {"folder": tmp_path, "out": str(tmp_path)}
    network = edited(
        "03", ("if not wrong.any():", "if epoch == 3:"), ('name="neural"', 'name="hasty"')
    )
    # Then the parameter is changed, and every cell but the model's is run again.
    again = [c for c in network.cells if c.cell_type == "code" and "MLPClassifier(" not in c.source]
    again = [nbformat.v4.new_code_cell(c.source) for c in again[1:]]
    network.cells += [nbformat.v4.new_code_cell("hidden = 2"), *again]
    assert "64 hidden units ran out of budget: after 3 epochs" in cells.answer(
        cells.execute(network, **options)
    )

    evolution = edited("04", ("return safe, 0, wins_now(one)", "return -safe, 0, 0"))
    said = cells.answer(cells.execute(evolution, mutation=0.05, **options))
    assert "genetic is beatable" in said

    done = cells.execute(cells.read("05"), guests="td", **options)
    page = "".join(map(cells.shown, done.cells))
    assert "mutation = 0.05" in page and "hidden = 64" in page
    table = pd.read_csv(tmp_path / "data/tournament.csv").set_index(["x", "o"])
    assert len(table) == 12**2 and table.loss["td", "random"] == 0
    for name in ("hasty", "genetic"):
        kept = ttt.odds(tmp_path / f"data/players/{name}.csv", "random")
        assert tuple(table.loc[name, "random"]) == pytest.approx(kept) and kept.loss > 0


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()

    def run(source, on_output=lambda: None):
        outputs = []

        def hook(message):
            if message["msg_type"] in ("error", "stream"):
                outputs.append(message["content"])
                on_output()

        client.execute_interactive(source, output_hook=hook, timeout=120)
        return outputs

    run.interrupt = manager.interrupt_kernel
    assert not run("import ttt; run = ttt.Run()")
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("def mine(at):\n    return at.nowhere\nttt.audit(ttt.Player.from_rules(mine))", "nowhere"),
        (
            "def mine(at):\n    return 4\nttt.audit(ttt.Player.from_rules(mine))",
            "rule mine returned 4",
        ),
        ("def mine(board):\n    return board[99]\nttt.audit(mine)", "99"),
        ("history.wrong", "Run All Above"),
    ],
)
def test_a_mistake_is_shown_without_our_code(source, says, kernel):
    [error] = kernel(source)
    trace = "\n".join(error["traceback"])
    assert says in trace and "File " not in trace and len(trace.splitlines()) < 25


def test_progress_is_not_drawn_as_an_error(kernel):
    outputs = kernel("""
import time
def slow(board):
    time.sleep(0.2 if len(board.empty_cells) == 8 else 0)
    return board.empty_cells[0]
ttt.audit(ttt.player(slow, deterministic=True), "O")""")
    assert outputs and {output["name"] for output in outputs} == {"stdout"}


def test_one_press_stops_the_notebooks_training(kernel):
    for cell in cells.read("03").cells:
        if cells.tags(cell) & {"parameters", "setup", "recipe"}:
            kernel(cell.source)
    loud = "MLPClassifier(verbose=True, hidden_layer_sizes=(1,))"
    presses = [kernel.interrupt]
    outputs = kernel(f"network, _ = train({loud}, x, y)", lambda: presses and presses.pop()())
    assert [output["ename"] for output in outputs if "ename" in output] == ["KeyboardInterrupt"]
    assert kernel("print('network' in globals())")[-1]["text"].endswith("False\n")
