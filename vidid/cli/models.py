"""`vidid models`"""

from typing import Annotated

import typer
from msgspec import Struct

from vidid import running
from vidid.chat.choosing import choose_describer, fitting_sizes
from vidid.cli import options as o
from vidid.cli.console import emit
from vidid.cli.reporter import ConsoleReporter
from vidid.models.cache import PRECISION, Export
from vidid.models.loader import Models
from vidid.models.registry import MODELS
from vidid.settings import AUTO, SMALL_DESCRIBER, Settings
from vidid.shipped import shipped

app = typer.Typer(no_args_is_help=True)


class ModelState(Struct):
    job: str
    model: str
    precision: str
    ready: bool
    path: str
    megabytes: int

    def __str__(self) -> str:
        state = f"ready, {self.megabytes} MB" if self.ready else "not prepared"
        return f"{self.job:<10} {self.model} ({self.precision}): {state}"


def _exports(settings: Settings, device: str) -> list[tuple[str, Export]]:
    """Each with its job. AUTO may need the small describer, and what it has chosen or else any size that fits."""
    describers = [settings.actual_describer]
    if settings.describer == AUTO:
        sizes = [size.describer for size in fitting_sizes(device)]
        describers = [SMALL_DESCRIBER, *(describers if settings.chosen_describer else sizes)]
    exports = {}
    for model in MODELS:
        for choice in describers if model.setting == "describer" else [settings.values().get(model.setting or "")]:
            if export := model.export(choice, device):
                exports[export] = model.job
    return [(job, export) for export, job in exports.items()]


def model_states(settings: Settings, device: str) -> list[ModelState]:
    files = {model.job: shipped(model.shipped) for model in MODELS if model.shipped}
    states = [
        ModelState(job, path.stem, "fp32", path.exists(), str(path), path.exists() and round(path.stat().st_size / 1e6))
        for job, path in files.items()
    ]
    for job, export in _exports(settings, device):
        size = sum(path.stat().st_size for path in export.folder.glob("*")) // 10**6
        states.append(ModelState(job, export.model, export.precision, export.ready, str(export.folder), size))
    return states


@app.command("list")
def list_models(
    describer: o.Describer = None,
    image_model: o.ImageModel = None,
    transcriber: o.Transcriber = None,
    device: o.OnDevice = "auto",
    json: o.Json = False,
) -> None:
    """List the models that this machine would use."""
    for state in model_states(o.DEFAULT.changed(o.changes(locals())), Models(device).device):
        (emit if json else print)(state)


@app.command()
def prepare(
    describer: o.Describer = None,
    image_model: o.ImageModel = None,
    transcriber: o.Transcriber = None,
    device: o.OnDevice = "auto",
    all_devices: Annotated[
        bool,
        typer.Option("--all-devices", help="Export for both CPU and GPU, for a cache that will be copied."),
    ] = False,
    quiet: o.Quiet = False,
) -> None:
    """Download and export the models now, so that vidid then works offline. Prints their folders."""
    settings, reporter = o.DEFAULT.changed(o.changes(locals())), ConsoleReporter(quiet)
    models = Models(device, reporter)
    if settings.describer == AUTO:
        chosen = choose_describer(settings.preset, models, reporter)
        reporter.notice(chosen.announcement(film_seconds=0) or "")
        settings = settings.changed({"chosen_describer": chosen.describer})
    devices = list(PRECISION) if all_devices else [models.device]
    for export in dict.fromkeys(export for each in devices for _, export in _exports(settings, each)):
        print(export.prepare(reporter), flush=True)
    with reporter.task("Reading the names of common things"):
        running.prepare(settings, models, reporter)
