import sys

from gmine_sql.cli.main import main

sys.exit(main())
