"""What a user can say: one table of options, from which flags, keywords, controls and saved files follow."""

from metrics.options.given import Options
from metrics.options.table import OPTIONS, Option, option_named, options_of, truth_name

__all__ = ["OPTIONS", "Option", "Options", "option_named", "options_of", "truth_name"]
