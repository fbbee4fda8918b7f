"""The FTS5 index over passages. A migration that remakes the passage table must create its triggers again."""

from django.db import migrations

CREATE = (
    # The terms are already split and stemmed, so the tokenizer need only break at spaces.
    """CREATE VIRTUAL TABLE memory_search USING fts5(
        terms, speaker, kind, content='memory_passage', content_rowid='id', tokenize='ascii'
    )""",
    """CREATE TRIGGER memory_passage_added AFTER INSERT ON memory_passage BEGIN
        INSERT INTO memory_search(rowid, terms, speaker, kind) VALUES (new.id, new.terms, new.speaker, new.kind);
    END""",
    """CREATE TRIGGER memory_passage_removed AFTER DELETE ON memory_passage BEGIN
        INSERT INTO memory_search(memory_search, rowid, terms, speaker, kind)
        VALUES ('delete', old.id, old.terms, old.speaker, old.kind);
    END""",
)
DROP = ("DROP TRIGGER memory_passage_removed", "DROP TRIGGER memory_passage_added", "DROP TABLE memory_search")


class Migration(migrations.Migration):
    dependencies = [("memory", "0001_initial")]
    operations = [migrations.RunSQL(CREATE, DROP)]
