"""`python -m ttt`, the same as the `ttt` command."""

from ttt._cli import main

raise SystemExit(main())
