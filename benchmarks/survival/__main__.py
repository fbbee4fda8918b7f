import argparse
import shutil
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from benchmarks import rig
from benchmarks.survival.audit import Audit
from benchmarks.survival.people import EXTRAS
from benchmarks.survival.push import PushServices
from benchmarks.survival.record import CONTACTS, Emergency, Record, kind_of, titles_in
from benchmarks.survival.run import Run
from tests.support import caldav


def main() -> None:
    parser = argparse.ArgumentParser(description="Breaks everything in turn, then audits what reached people.")
    parser.add_argument("--users", type=int, default=50)
    parser.add_argument("--each", type=int, default=400, help="plain reminders for each user")
    parser.add_argument("--rounds", type=int, default=5, help="how often each fault strikes")
    parser.add_argument("--fault-seconds", type=float, default=4)
    parser.add_argument("--kill-each-process", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--patience", type=float, default=180, help="seconds to wait without progress")
    parser.add_argument("--keep", type=Path, help="the folder for the evidence; by default a new temporary one")
    parser.add_argument("--audit", type=Path, metavar="FOLDER", help="audit the evidence of an earlier run instead")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a run that is stopped leaves its evidence.
    folder = options.audit or _run(options)
    sys.exit(_report(Record.load(folder)))


def _run(options: argparse.Namespace) -> Path:
    folder: Path = options.keep or Path(tempfile.mkdtemp(prefix="amaya-survival-"))
    folder.mkdir(parents=True, exist_ok=True)
    print("The evidence is kept in", folder, flush=True)
    with_pushover = any("pushover" in extras for extras in EXTRAS[: options.users])
    with (
        PushServices().running() as push,
        rig.installation(env=push.settings(with_pushover=with_pushover), latency=0.02) as amaya,
        caldav.radicale(amaya.data_dir.parent) as calendars,
    ):
        run = Run(amaya, push, calendars, options)
        try:
            run.play()
        finally:
            amaya.kill()
            shutil.copy(amaya.output, folder)
            shutil.copytree(amaya.data_dir, folder / "data", dirs_exist_ok=True, ignore=shutil.ignore_patterns("run"))
            run.record().save(folder)
    print(f"Pushover refused {push.pushover.hasty_polls} polls for coming too soon")
    return folder


def _report(record: Record) -> bool:
    """Returns whether anything was wrong."""
    audit = Audit(record)
    print(f"{len(record.due)} reminders and tasks, {len(record.rings)} rings, {len(record.faults)} faults")
    print("rings:", _tally(kind_of(ring.title) for ring in record.rings))
    print("outcomes:", _tally({(ring.title, ring.occurrence): ring.outcome for ring in record.rings}.values()))
    sends = [send for ring in record.rings for send in ring.sends]
    print(f"sends: {_tally(send.state for send in sends)}; {audit.repeats()} repeated")
    messages = [one for one in record.arrivals if one.key or (one.channel in CONTACTS and titles_in(one.text))]
    digests = sum(len(titles_in(one.text)) > 1 for one in messages)
    print(f"messages: {_tally(one.channel for one in messages)}; {digests} of them digests")
    attempts = {attempt for send in sends for attempt in send.attempts}
    print("tries:", _tally(attempt.ending or "killed in flight" for attempt in attempts))
    print("presses:", _tally(press.label for press in record.presses))
    print("emergencies:", _tally(map(_end_of, record.emergencies)) or "none")
    print(f"{len(record.calls)} API calls, after {sum(call.failures for call in record.calls)} failed tries")
    print(f"{len(record.synced)} synced to-dos, {sum(one.there == [True] for one in record.synced)} of them done")
    print(f"lateness of stored rings, leaps included: median {median(audit.lateness() or [0]):.1f} s")
    problems = audit.problems()
    for name, found in problems.items():
        print(f"{name}: {len(found)}", *found[:10], sep="\n  ")
    return any(problems.values())


def _end_of(emergency: Emergency) -> str:
    return "acknowledged" if emergency.was_reported else "cancelled" if emergency.was_cancelled else "rang on"


def _tally(names: Iterable[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in sorted(Counter(names).items()))


if __name__ == "__main__":
    main()
