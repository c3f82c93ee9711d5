"""`vidid doctor`"""

import platform

from vidid.cli import options as o
from vidid.cli.console import emit
from vidid.cli.models import model_states
from vidid.models.cache import cache_root
from vidid.models.runtime import choose_device, installed_packages
from vidid.version import __version__


def doctor(device: o.OnDevice = "auto", json: o.Json = False) -> None:
    packages = installed_packages()
    used, obstacle = choose_device(device)
    models = model_states(o.DEFAULT, used)
    problems = []
    if len(packages) > 1:
        problems.append(f"{' and '.join(packages)} overwrite each other. Uninstall both, then install one.")
    if json:
        emit({
            "vidid": __version__, "python": platform.python_version(), "runtime": packages, "device": used,
            "cuda_obstacle": obstacle, "cache": str(cache_root()), "models": models, "problems": problems,
        })  # fmt: skip
        return
    print(f"vidid      {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    print(f"runtime    {', '.join(f'{name} {version}' for name, version in packages.items())}")
    print(f"device     {used}" + (f" (not cuda: {obstacle})" if obstacle else ""))
    print(f"cache      {cache_root()}")
    print(*models, *(f"problem    {problem}" for problem in problems), sep="\n")
