"""The file and stream components, and how a run ends."""

import os
import resource
import signal
import subprocess
import time

import pytest

from harness.paths import CARAVAN
from harness.waiting import wait_until

ONCE = "initialDelay=0&repeatCount=1&readLock=none"
LINES = "file:out?fileName=all.txt&fileExist=Append&appendChars=%0A"


def route(caravan, source, steps):
    caravan.write("r.yaml", f'- from:\n    uri: "{source}"\n    steps: [{steps}]\n')
    return "r.yaml"


def each_line(steps):
    return f'{{split: {{tokenize: {{token: "\\n"}}, streaming: true, steps: [{steps}]}}}}'


def names(folder):
    return sorted(str(p.relative_to(folder)) for p in folder.rglob("*") if p.is_file())


def test_lines_arrive_in_order_and_the_file_is_moved_afterwards(caravan, tmp_path):
    lines = "".join(f"line {i}\n" for i in range(100_000))
    caravan.write("in/a.txt", lines.removesuffix("\n"))
    caravan.run("run", route(caravan, f"file:in?{ONCE}", each_line(f'{{to: "{LINES}"}}')))
    assert (tmp_path / "out/all.txt").read_text() == lines
    assert names(tmp_path / "in") == [".camel/a.txt"]
    assert not (tmp_path / ".caravan").exists()


def test_output_is_synced_before_the_input_is_moved(caravan, tmp_path):
    caravan.write("in/a.txt", "a\nb\n")
    name = route(
        caravan, f"file:in?{ONCE}", each_line(f'{{to: "{LINES}"}}') + ', {to: "file:copy"}'
    )
    trace = ["strace", "-fy", "-e", "trace=fdatasync,rename", "-o", "trace", CARAVAN]
    subprocess.run([*trace, "run", name], cwd=tmp_path, check=True, timeout=60)
    calls = (tmp_path / "trace").read_text()
    moved = calls.index(".camel/a.txt")
    for synced in ("out/all.txt>", "out>", "copy/.caravan-", "copy>"):
        assert calls.rindex(synced) < moved


def test_a_step_after_a_split_sees_all_its_writes(caravan):
    caravan.write("in/a.txt", "x\n" * 20_000)
    steps = (
        each_line(f'{{to: "{LINES}"}}')
        + ', {setBody: {constant: ready}}, {to: "stream:out"}, {delay: {constant: 60000}}'
    )
    process = caravan.start("run", route(caravan, f"file:in?{ONCE}", steps))
    process.wait_for_output("ready")
    assert (caravan.folder / "out/all.txt").stat().st_size == 40_000


@pytest.mark.parametrize("keeps_open", [True, False])
def test_a_file_that_is_still_being_copied_is_taken_once_and_whole(caravan, tmp_path, keeps_open):
    lock = "readLock=none" if keeps_open else "readLock=changed&readLockMinAge=1000"
    source = f"file:in?initialDelay=0&delay=10&{lock}"
    target = caravan.write("in/.a.txt", "")
    process = caravan.start("run", route(caravan, source, '{to: "stream:out"}'))
    with target.open("ab") as held:
        target = target.rename(tmp_path / "in/a.txt")
        if not keeps_open:
            held.close()
        for digit in "12345":
            with target.open("a") as file:
                file.write(digit)
            os.utime(target, (1, 1))
            time.sleep(0.1)
    process.wait_for_output("\n")
    assert process.stop() == 0
    assert process.stdout == "12345\n"


def test_a_file_that_grows_while_it_is_read_is_not_deleted(caravan):
    target = caravan.write("in/a.txt", "first")
    steps = '{to: "stream:out"}, {delay: {constant: 500}}'
    process = caravan.start("run", route(caravan, f"file:in?{ONCE}&delete=true", steps))
    process.wait_for_output("first")
    target.write_text("first and second")
    process.wait()
    assert target.read_text() == "first and second"


def test_a_name_from_a_message_stays_inside_the_folder_and_is_never_evaluated(caravan, tmp_path):
    steps = '{setHeader: {name: CamelFileName, simple: "${body}"}}, {to: "file:out"}'
    given = "../escaped\n/etc/rooted\n${env:HOME}\na/../b\n"
    process = caravan.run("run", route(caravan, "stream:in", steps), stdin=given, status=1)
    assert "'../escaped' is not inside the folder out" in process.stderr
    assert names(tmp_path / "out") == ["${env:HOME}", "b", "etc/rooted"]
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(
    ("options", "status", "expected"),
    [
        ("fileExist=Override", 0, {"a": "2"}),
        ("fileExist=Append", 0, {"a": "12"}),
        ("fileExist=Ignore", 0, {"a": "1"}),
        ("fileExist=Fail", 1, {"a": "1"}),
        ("fileExist=Move&moveExisting=old", 0, {"a": "2", "old/a": "1"}),
        ("doneFileName=${file:name}.done", 0, {"a": "2", "a.done": ""}),
    ],
)
def test_an_existing_file(caravan, tmp_path, options, status, expected):
    name = route(caravan, "stream:in", f'{{to: "file:out?fileName=a&{options}"}}')
    caravan.run("run", name, stdin="1\n2\n", status=status)
    out = tmp_path / "out"
    assert {name: (out / name).read_text() for name in names(out)} == expected


@pytest.mark.parametrize(
    ("options", "taken", "left"),
    [
        ("delete=true&include=.*txt", "a.txt B.TXT", "c.csv sub/d.txt"),
        ("noop=true&recursive=true&antInclude=**/*.txt", "a.txt sub/d.txt", None),
        ("noop=true&excludeExt=txt", "c.csv", None),
        ("noop=true&sortBy=reverse:ignoreCase:file:name&maxMessagesPerPoll=2", "c.csv B.TXT", None),
        ("fileName=c.csv&move=../done/${file:name.noext}.old", "c.csv", "B.TXT a.txt sub/d.txt"),
    ],
)
def test_choosing_files(caravan, tmp_path, options, taken, left):
    everything = ["B.TXT", "a.txt", "c.csv", "sub/d.txt"]
    for name in everything:
        caravan.write(f"in/{name}", name)
    process = caravan.run("run", route(caravan, f"file:in?{ONCE}&{options}", '{to: "stream:out"}'))
    order = list if "sortBy" in options else sorted
    assert order(process.stdout.split()) == order(taken.split())
    assert names(tmp_path / "in") == (left.split() if left else everything)


def test_a_charset_is_converted_both_ways(caravan, tmp_path):
    caravan.write("in/a", "Zoë".encode("latin-1"))
    caravan.run(
        "run",
        route(caravan, f"file:in?{ONCE}&charset=ISO-8859-1", '{to: "file:out?charset=UTF-16BE"}'),
    )
    assert (tmp_path / "out/a").read_bytes() == "Zoë".encode("utf-16-be")


def test_move_failed_takes_a_file_with_a_bad_line(caravan, tmp_path):
    caravan.write("in/a.json", "1\nnot json\n3\n")
    steps = each_line('{unmarshal: {json: {}}}, {to: "stream:out"}')
    process = caravan.run("run", route(caravan, f"file:in?{ONCE}&moveFailed=bad", steps), status=1)
    assert process.stdout == "1\n3\n"
    assert names(tmp_path / "in") == ["bad/a.json"]


def test_a_full_disk_pauses_the_route_and_loses_nothing(caravan, tmp_path):
    lines = "".join(f"line {i}\n" for i in range(50_000))
    caravan.write("in/a.txt", lines)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/all.txt").symlink_to("/dev/full")
    process = caravan.start(
        "run", route(caravan, f"file:in?{ONCE}", each_line(f'{{to: "{LINES}"}}'))
    )
    process.wait_for_log("No space left on device")
    assert names(tmp_path / "in") == ["a.txt"]
    (tmp_path / "out/all.txt").unlink()
    assert process.wait(60) == 0
    assert (tmp_path / "out/all.txt").read_text() == lines


def test_standard_input_as_people_save_it(caravan):
    name = route(caravan, "stream:in", '{setBody: {simple: "<${body}>"}}, {to: "stream:out"}')
    assert caravan.run("run", name, stdin="\ufeffa\r\n\r\nb").stdout == "<a>\n<b>\n"


def test_sigterm_lets_running_messages_finish(caravan, tmp_path):
    caravan.write("in/a", "a")
    steps = '{log: started}, {delay: {constant: 300}}, {to: "stream:out"}'
    process = caravan.start("run", route(caravan, "file:in?initialDelay=0&readLock=none", steps))
    process.wait_for_log("started")
    assert (process.stop(), process.stdout) == (0, "a\n")
    assert names(tmp_path / "in") == [".camel/a"]


def test_sigterm_has_a_deadline_and_says_what_was_left(caravan, tmp_path):
    caravan.write("in/a", "a")
    name = route(caravan, f"file:in?{ONCE}", "{log: started}, {delay: {constant: 600000}}")
    process = caravan.start("run", name, "--shutdown-seconds", 0.1)
    process.wait_for_log("started")
    assert process.stop() == 1
    assert "1 unfinished message was still running" in process.stderr
    assert names(tmp_path / "in") == ["a"]


def test_sigterm_ends_a_run_whose_output_nobody_reads(caravan, tmp_path):
    name = route(caravan, "timer:t?delay=-1", '{setBody: {constant: filler}}, {to: "stream:out"}')
    command = [CARAVAN, "run", name, "--shutdown-seconds", "0.1"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        time.sleep(0.5)  # Until the pipe is full.
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 1


def test_limits_end_an_endless_run(caravan):
    name = route(caravan, "timer:t?delay=-1", '{setBody: {constant: a}}, {to: "stream:out"}')
    assert caravan.run("run", name, "--max-messages", 3).stdout == "a\na\na\n"
    assert caravan.run("run", name, "--max-seconds", 0.1).stdout.startswith("a\n")
    caravan.write("in/a", "late")
    name = route(caravan, "file:in", '{to: "stream:out"}')
    assert caravan.run("run", name, "--max-idle-seconds", 0.2).stdout == "late\n"


@pytest.mark.parametrize("blocks", [True, False])
def test_a_full_seda_queue_slows_or_fails_but_never_drops(caravan, blocks):
    caravan.write(
        "r.yaml",
        f"""\
- from: {{uri: "stream:in", steps: [{{to: "seda:q?size=5&blockWhenFull={blocks}"}}]}}
- from: {{uri: "seda:q", steps: [{{delay: {{constant: 2}}}}, {{to: "stream:out"}}]}}
""",
    )
    given = "".join(f"{i}\n" for i in range(50))
    process = caravan.run("run", "r.yaml", stdin=given, status=0 if blocks else 1)
    parked = process.stderr.count("is parked in caravan.failed")
    assert len(process.stdout.split()) + parked == 50
    assert process.stdout == given if blocks else "Queue full" in process.stderr


def test_many_large_files_do_not_exhaust_descriptors(caravan, tmp_path):
    for i in range(400):
        with caravan.write(f"in/{i}", "").open("wb") as file:
            file.truncate(300_000)
    name = route(
        caravan, f"file:in?{ONCE}&delete=true", '{setBody: {constant: x}}, {to: "file:out"}'
    )
    limit = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (512, 512))  # noqa: E731
    subprocess.run([CARAVAN, "run", name], cwd=tmp_path, preexec_fn=limit, check=True, timeout=60)
    wait_until(lambda: len(names(tmp_path / "out")) == 400, "all files")


def test_secrets_in_headers_and_control_characters_stay_out_of_the_log(caravan):
    steps = '{setHeader: {name: Authorization, constant: hunter2}}, {to: "log:a?showHeaders=true"}'
    log = caravan.run("run", route(caravan, "stream:in", steps), stdin="\x1b[2Jx\n").stderr
    assert "Authorization=xxxxxx" in log
    assert "hunter2" not in log
    assert "\x1b" not in log
