"""`vidid doctor`"""

import platform
import time
from typing import Annotated, Literal

import typer
from msgspec import Struct

from vidid.chat import open_chat
from vidid.chat.asking import Asker
from vidid.chat.choosing import choose_describer, fitting_sizes, take_trial
from vidid.chat.trials import Trial, last_trial
from vidid.cli import options as o
from vidid.cli.console import emit, printable
from vidid.cli.models import model_states
from vidid.cli.reporter import ConsoleReporter
from vidid.errors import DescriberError, InputError, ModelError, Pending
from vidid.models.benchmark import Rate, rates
from vidid.models.cache import cache_root
from vidid.models.loader import Models
from vidid.models.runtime import choose_device, installed_packages
from vidid.settings import AUTO, SMALL_DESCRIBER, THROUGH_ONNX, THROUGH_TRANSFORMERS, describer_choice, is_chat
from vidid.version import __version__


class EyeTest(Struct):
    describer: str
    result: Literal["passed", "failed", "pending", "not taken"]
    detail: str

    def __str__(self) -> str:
        return printable(f"eye test   {self.result}: {self.detail}")


def doctor(
    describer: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Give this describer the eye test. Exit status 3 if it fails.")
    ] = None,
    describer_model: o.DescriberModel = None,
    benchmark: Annotated[
        bool,
        typer.Option(
            "--benchmark",
            help="Time each prepared network, and check a GPU's results against the CPU's. Exit status 3 if one fails.",
        ),
    ] = False,
    device: o.OnDevice = "auto",
    json: o.Json = False,
) -> None:
    packages = installed_packages()
    used, obstacle = choose_device(device)
    describer = describer and describer_choice(describer)
    eye_tests = (
        _eye_tests(describer, describer_model, Models(device, ConsoleReporter(quiet=False))) if describer else []
    )
    models = model_states(o.DEFAULT.changed({"describer": describer or None}), used)
    choices = o.DEFAULT.values() | {"describer": SMALL_DESCRIBER}
    measured = list(rates(Models(device, ConsoleReporter(quiet=False)), choices)) if benchmark else []
    problems = [f"the network for {rate.job}: {rate.problem}" for rate in measured if rate.problem]
    if len(packages) > 1:
        problems.append(f"{' and '.join(packages)} overwrite each other. Uninstall both, then install one.")
    if json:
        emit({
            "vidid": __version__, "python": platform.python_version(), "runtime": packages, "device": used,
            "cuda_obstacle": obstacle, "cache": str(cache_root()), "models": models, "problems": problems,
            "eye_tests": eye_tests, "rates": measured,
        })  # fmt: skip
    else:
        print(f"vidid      {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}")
        print(f"runtime    {', '.join(f'{name} {version}' for name, version in packages.items())}")
        print(f"device     {used}" + (f" (not cuda: {obstacle})" if obstacle else ""))
        print(f"cache      {cache_root()}")
        print(
            *models,
            *eye_tests,
            *map(_rate_line, measured),
            *(f"problem    {problem}" for problem in problems),
            sep="\n",
        )
    if any(test.result == "failed" for test in eye_tests) or any(rate.problem for rate in measured):
        raise typer.Exit(InputError.exit_status)


def _rate_line(rate: Rate) -> str:
    if rate.per_second is None:
        return f"rate       {rate.job}: {'failed' if rate.problem else 'not prepared; see `vidid models prepare`'}"
    agreement = "" if rate.difference is None else f", {rate.difference:.1%} from the CPU's result"
    return f"rate       {rate.job}: {rate.per_second:g} {rate.unit} a second{agreement}"


def _eye_tests(describer: str, model: str | None, models: Models) -> list[EyeTest]:
    """For AUTO, every size that fits and is in the cache takes it anew. With none there, AUTO chooses as it would."""
    if describer != AUTO:
        return [_eye_test(describer, model, models)]
    sizes = fitting_sizes(models.device)
    if ready := [size for size in sizes if size.export(models.device).ready]:
        return [_eye_test(size.describer, None, models) for size in ready]
    chosen = choose_describer(o.DEFAULT.preset, models, ConsoleReporter(quiet=False))
    trials = {size.describer: last_trial(size.export(models.device)) for size in sizes}
    tests = [_result(name, trial) for name, trial in trials.items() if trial]
    return tests or [EyeTest(chosen.describer, "not taken", f"auto is the small describer here: {chosen.reason}")]


def _eye_test(describer: str, model: str | None, models: Models) -> EyeTest:
    if not is_chat(describer):
        detail = f"the small describer is asked no questions. As a chat model it is {THROUGH_TRANSFORMERS}{describer}"
        return EyeTest(describer, "not taken", detail)
    reporter = ConsoleReporter(quiet=False)
    began = time.perf_counter()
    try:
        if describer.startswith(THROUGH_ONNX):
            return _result(describer, take_trial(describer, models, reporter))
        Asker(open_chat(describer, model, True, "doctor", models), {}, reporter, reporter.warning).test_eyes()
    except Pending as waiting:
        return EyeTest(describer, "pending", str(waiting))
    except (DescriberError, ModelError) as error:
        return EyeTest(describer, "failed", str(error))
    return _result(describer, Trial(time.perf_counter() - began))


def _result(describer: str, trial: Trial) -> EyeTest:
    if trial.failure:
        return EyeTest(describer, "failed", trial.failure)
    return EyeTest(describer, "passed", f"{describer}, in {trial.seconds:.1f} s")
