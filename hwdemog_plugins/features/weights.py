"""Find a pretrained network's weights, on the model hub or in a folder, and identify them."""

import sys
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from hwdemog import HwdemogError
from hwdemog.errors import describe
from hwdemog.plugins.inputs import digest_now
lazy from hwdemog_plugins.features.resnet import ResNet

DEFAULT_MODEL = "timm/resnet18.a1_in1k"
# Known in advance, so that naming the feature downloads nothing, and a download is checked.
_DEFAULT_SHA256 = "80c49dee3da4822c"
_FILE = "model.safetensors"
_LIBRARIES = ("torch", "safetensors", "huggingface_hub")

_loading = threading.Lock()  # Pages are measured on several threads, and one download is enough.


def sha256_of(model: str, folder: str | None) -> str:
    """The first digits of the hash that these weights have."""
    if model == DEFAULT_MODEL and not folder:
        return _DEFAULT_SHA256
    return digest_now(str(_find(model, folder)))[: len(_DEFAULT_SHA256)]


def load_resnet(model: str, folder: str | None, sha256: str) -> ResNet:
    """The network, which is read once. It is an error if its weights have another hash."""
    with _loading:
        return _load(model, folder, sha256)


@cache
def _load(model: str, folder: str | None, sha256: str) -> ResNet:
    _require_libraries()
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    path = _find(model, folder)
    found = digest_now(str(path))
    if not found.startswith(sha256.lower()):
        raise HwdemogError(
            f"network needs the weights whose SHA-256 begins {sha256}, "
            f"but that of {path} begins {found[: len(sha256)]}."
        )
    try:
        tensors = {name: tensor.float() for name, tensor in load_file(path).items()}
        return ResNet(tensors)
    except (SafetensorError, OSError, LookupError, ValueError, RuntimeError) as error:
        raise HwdemogError(f"{path} does not hold a ResNet-18 ({describe(error)}).") from None


def _find(model: str, folder: str | None) -> Path:
    if not folder:
        return _from_hub(model)
    path = Path(folder).expanduser() / _FILE
    if not path.is_file():
        raise HwdemogError(f"network found no {_FILE} in the folder {folder}.")
    return path


def _from_hub(model: str) -> Path:
    """A copy that was downloaded before is used without asking the hub."""
    _require_libraries()
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        earlier = try_to_load_from_cache(model, _FILE)
        if isinstance(earlier, str):
            return Path(earlier)
        print(f"Downloading the weights of {model} from the Hugging Face hub.", file=sys.stderr)
        return Path(hf_hub_download(model, _FILE))
    except Exception as error:  # What is raised depends on the HTTP library under the hub's.
        cause = describe(error).splitlines()[0]
        raise HwdemogError(
            f"Cannot download {model} ({cause}). "
            f"Put its {_FILE} in a folder, and use network:folder=FOLDER."
        ) from None


def _require_libraries() -> None:
    if not all(find_spec(library) for library in _LIBRARIES):
        raise HwdemogError("The feature network needs an extra: pip install 'hwdemog[deep]'.")
