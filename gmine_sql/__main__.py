import sys

from gmine_sql.cli.main import program

sys.exit(program())
