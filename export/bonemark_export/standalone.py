"""The files that make an export usable where Bonemark is not installed."""

import json
from importlib.resources import files

import jinja2

from bonemark.model.bundle import Bundle
from bonemark.runtime.network import TRITON_BATCH, TRITON_MODEL

README_FILE, CLIENT_FILE, BARS_FILE = FILES = "README.md", "client.py", "bars.py"
# The search for scale bars needs only Pillow and NumPy, so an export takes Bonemark's own.
_BARS_IN_BONEMARK = "from bonemark.photograph.bars import"
_BARS_BESIDE = "sys.path.append(str(Path(__file__).parent))\nfrom bars import"


def guide(bundle: Bundle, kind: str, engine: str | None = None) -> dict[str, bytes]:
    """The README and the client, by file name.

    `kind` is `edge` or a Triton backend, and `engine` says what built a TensorRT plan.
    """
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    # Users' words go into code blocks as JSON, where they can neither end a line nor be markup.
    templates.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    readme = templates.get_template("README.md.jinja").render(
        card=bundle.card, kind=kind, engine=engine, model=TRITON_MODEL, batch=TRITON_BATCH
    )
    client = (files(__package__) / CLIENT_FILE).read_text("utf-8")
    return {
        README_FILE: readme.encode(),
        CLIENT_FILE: client.replace(_BARS_IN_BONEMARK, _BARS_BESIDE).encode(),
        BARS_FILE: (files("bonemark.photograph") / BARS_FILE).read_bytes(),
    }
