"""Triggers that see every write, so that no breach can hide between two looks."""

from collections import Counter

TRIGGERS = """
CREATE TABLE audit (what text, value text);

CREATE FUNCTION audit_jobs() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO audit SELECT 'in flight', count(*) FROM jobs;
    RETURN NULL;
END $$;
CREATE TRIGGER admitted AFTER INSERT ON jobs EXECUTE FUNCTION audit_jobs();
CREATE TRIGGER claimed AFTER UPDATE ON jobs EXECUTE FUNCTION audit_jobs();

-- The machine's text may replace neither a person's nor one that was finished for the same source.
CREATE FUNCTION audit_text() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF NEW.text <> OLD.text AND NEW.text ~ '^(DE|FR): ' AND (
        OLD.text ~ '^Von Hand' OR (OLD.state = 'fresh' AND OLD.fingerprint = NEW.fingerprint)
    ) THEN
        INSERT INTO audit VALUES ('late write', NEW.text);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER written AFTER UPDATE ON field_translations
    FOR EACH ROW EXECUTE FUNCTION audit_text();

-- A day may pass its budget only by taking over what was sent under a wrong clock.
CREATE FUNCTION audit_usage() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP = 'DELETE' THEN
        PERFORM set_config('audit.taking_over', 'yes', true);
    ELSIF NEW.characters > coalesce(OLD.characters, 0)
        AND current_setting('audit.taking_over', true) IS DISTINCT FROM 'yes' THEN
        INSERT INTO audit VALUES ('reserved', NEW.characters);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER reserved AFTER INSERT OR UPDATE OR DELETE ON usage
    FOR EACH ROW EXECUTE FUNCTION audit_usage();

CREATE FUNCTION audit_pass() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO audit VALUES ('heal pass',
        NEW.network || '|' || to_char(NEW.last_pass_at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24'));
    RETURN NULL;
END $$;
CREATE TRIGGER passed AFTER UPDATE OF last_pass_at ON spend_networks
    FOR EACH ROW EXECUTE FUNCTION audit_pass();

-- A claim that is replaced without having been released belonged to a sender that was cut off.
CREATE FUNCTION audit_outbox() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO audit VALUES ('queued', NEW.body);
    ELSIF OLD.token IS NOT NULL AND current_query() NOT LIKE '%%attempts%%' THEN
        INSERT INTO audit VALUES ('sending cut short', NEW.body);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER queued AFTER INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION audit_outbox();
CREATE TRIGGER taken_over AFTER UPDATE OF token ON outbox
    FOR EACH ROW WHEN (NEW.token IS NULL)
    EXECUTE FUNCTION audit_outbox();

-- A time that goes back was set by a wrong clock, and is only being corrected.
CREATE FUNCTION audit_telling() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO audit VALUES ('told', NEW.id || '|' || extract(epoch FROM NEW.told_at));
    RETURN NULL;
END $$;
CREATE TRIGGER told AFTER UPDATE ON incidents
    FOR EACH ROW WHEN (NEW.told_at > coalesce(OLD.told_at, '-infinity'))
    EXECUTE FUNCTION audit_telling();
"""


def install(connection):
    connection.exec_driver_sql(TRIGGERS)


def seen(connection, what):
    rows = connection.exec_driver_sql("SELECT value FROM audit WHERE what = %s", (what,))
    return Counter(rows.scalars())
