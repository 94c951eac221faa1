-- From format 1 to format 2.

ALTER TABLE urls ADD COLUMN anonymous INTEGER;
ALTER TABLE urls ADD COLUMN failure TEXT;
ALTER TABLE urls ADD COLUMN refused INTEGER NOT NULL DEFAULT 0;
UPDATE urls SET failure = CASE trouble_verdict || ' ' || trouble_reason
    WHEN 'broken dns' THEN 'no_such_host'
    WHEN 'unverified dns' THEN 'dns_no_answer'
    WHEN 'unverified tls' THEN 'tls_untrusted'
    WHEN 'unverified blocked' THEN 'bot_wall'
    WHEN 'warning unreadable' THEN 'unreadable_pdf'
    WHEN 'skipped not_reached' THEN 'too_many_hops'
    ELSE trouble_reason
END
WHERE trouble_reason IS NOT NULL;

-- Format 1 didn't count the audits in which a link failed. One that it called broken stays so while it fails.
ALTER TABLE history ADD COLUMN failures INTEGER NOT NULL DEFAULT 0;
UPDATE history SET failures = CASE WHEN change IS NULL THEN 1 ELSE 2 END
WHERE failing_since IS NOT NULL AND error NOT LIKE 'was not requested%';
UPDATE history SET failing_since = NULL WHERE failures = 0;
ALTER TABLE history ADD COLUMN ignored TEXT;

ALTER TABLE findings ADD COLUMN source_file TEXT;
ALTER TABLE findings ADD COLUMN source_line INTEGER;

CREATE TABLE alerts (
    site TEXT NOT NULL,
    recipient TEXT NOT NULL,
    told TEXT NOT NULL,
    failure TEXT,
    PRIMARY KEY (site, recipient)
);

CREATE TABLE state (
    audit INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (audit, name)
);
