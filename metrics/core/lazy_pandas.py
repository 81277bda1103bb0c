"""pandas, imported when one of its names is first used: `from metrics.core import lazy_pandas as pd`.

`boxscore evaluate` makes no table, and would otherwise spend longer importing than scoring.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # Tools that inspect every module ask for names such as `__path__`.
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(import_module("pandas"), name)
