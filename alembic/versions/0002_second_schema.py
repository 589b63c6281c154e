"""Changes to the first release's tables: the files in the folder 0002, one a subject, in order of name."""

from pathlib import Path

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    connection = op.get_bind().connection.driver_connection
    for path in sorted((Path(__file__).parent / revision).glob("*.sql")):
        connection.execute(path.read_text(encoding="utf-8"))
