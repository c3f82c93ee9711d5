"""`vidid models`"""

from typing import Annotated

import typer
from msgspec import Struct

from vidid.cli import options as o
from vidid.cli.console import ConsoleReporter, emit
from vidid.models.cache import PRECISION
from vidid.models.loader import Models, needed_exports
from vidid.settings import Settings
from vidid.shipped import shipped

app = typer.Typer(no_args_is_help=True)

SHIPPED = {"faces": "retinaface.onnx", "speech": "silero_vad.onnx", "fill-in": "fillin.onnx"}
JOBS = {"siglip": "pictures", "smolvlm": "describer", "distilbert": "text", "ppocr": "writing"}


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


def model_states(settings: Settings, device: str) -> list[ModelState]:
    files = {job: shipped(name) for job, name in SHIPPED.items()}
    states = [
        ModelState(job, path.stem, "fp32", path.exists(), str(path), path.exists() and round(path.stat().st_size / 1e6))
        for job, path in files.items()
    ]
    for export in needed_exports(settings, device):
        size = sum(path.stat().st_size for path in export.folder.glob("*")) // 10**6
        states.append(
            ModelState(JOBS[export.family], export.model, export.precision, export.ready, str(export.folder), size)
        )
    return states


@app.command("list")
def list_models(
    describer: o.Describer = None,
    image_model: o.ImageModel = None,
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
    device: o.OnDevice = "auto",
    all_devices: Annotated[
        bool,
        typer.Option("--all-devices", help="Export for both CPU and GPU, for a cache that will be copied."),
    ] = False,
    quiet: o.Quiet = False,
) -> None:
    """Download and export the models now, so that vidid then works offline. Prints their folders."""
    settings, reporter = o.DEFAULT.changed(o.changes(locals())), ConsoleReporter(quiet)
    from vidid.stages.warming import warm

    models = Models(device, reporter)
    devices = list(PRECISION) if all_devices else [models.device]
    for export in dict.fromkeys(export for each in devices for export in needed_exports(settings, each)):
        print(export.prepare(reporter), flush=True)
    with reporter.task("Reading the names of common things"):
        warm(models.siglip(settings.image_model))
