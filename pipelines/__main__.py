"""`python -m pipelines` is `reorder-tf`."""

import sys

from pipelines.cli import main

sys.exit(main())
