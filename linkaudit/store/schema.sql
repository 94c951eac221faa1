-- docs/reference/database.md describes these tables. Ids of URLs and fragments count from 1 within each audit.

CREATE TABLE audits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    site TEXT NOT NULL,
    options TEXT NOT NULL,
    started REAL NOT NULL,
    touched REAL NOT NULL,
    finished REAL,
    summary TEXT
);

CREATE TABLE urls (
    audit INTEGER NOT NULL,
    id INTEGER NOT NULL,
    url TEXT NOT NULL,
    need INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    rule INTEGER,
    rounds INTEGER NOT NULL DEFAULT 0,
    queue TEXT NOT NULL,
    state TEXT NOT NULL,
    method TEXT,
    status INTEGER,
    content_type TEXT,
    size INTEGER,
    seconds REAL,
    location TEXT,
    sets_cookie INTEGER,
    etag TEXT,
    modified TEXT,
    served INTEGER,
    answered REAL,
    trouble_verdict TEXT,
    trouble_reason TEXT,
    trouble_error TEXT,
    anonymous INTEGER,
    failure TEXT,
    refused INTEGER NOT NULL DEFAULT 0,
    observed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (audit, id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX urls_by_url ON urls (audit, url);
CREATE INDEX urls_waiting ON urls (audit, state, queue, depth) WHERE state != 'done';

CREATE TABLE fragments (
    audit INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    id INTEGER NOT NULL,
    PRIMARY KEY (audit, url_id, name)
) WITHOUT ROWID;

-- A page's links are one row: a row for each link takes several times as long to write, and the space to match.
CREATE TABLE documents (
    audit INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    title TEXT,
    length INTEGER,
    digest INTEGER,
    gives_cause INTEGER NOT NULL,
    base TEXT,
    encoding TEXT NOT NULL,
    look TEXT,
    anchors TEXT,
    targets TEXT,
    links BLOB,
    contexts BLOB,
    file TEXT
);
CREATE UNIQUE INDEX documents_by_url ON documents (audit, url_id);
CREATE INDEX documents_by_digest ON documents (audit, digest, length, gives_cause, url_id);

CREATE TABLE probes (
    audit INTEGER NOT NULL,
    folder TEXT NOT NULL,
    url TEXT NOT NULL,
    final_url TEXT NOT NULL,
    status INTEGER,
    look TEXT,
    sent_by TEXT NOT NULL,
    PRIMARY KEY (audit, folder)
);

CREATE TABLE findings (
    audit INTEGER NOT NULL,
    source_url TEXT NOT NULL,
    target_url TEXT NOT NULL,
    status_code INTEGER,
    error TEXT,
    verdict TEXT NOT NULL,
    reason TEXT,
    href TEXT NOT NULL,
    link_text TEXT NOT NULL,
    element TEXT NOT NULL,
    line INTEGER,
    count INTEGER NOT NULL,
    final_url TEXT,
    suggestion TEXT,
    source_file TEXT,
    source_line INTEGER,
    is_guess INTEGER NOT NULL DEFAULT 0,
    source_title TEXT,
    context TEXT,
    edit_url TEXT,
    ignored TEXT
);
CREATE INDEX findings_by_audit ON findings (audit);

CREATE TABLE history (
    audit INTEGER NOT NULL,
    target_url TEXT NOT NULL,
    change TEXT,
    first_seen REAL NOT NULL,
    failing_since REAL,
    error TEXT NOT NULL,
    pages INTEGER NOT NULL,
    sources TEXT NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    ignored TEXT,
    worked REAL,
    recent TEXT NOT NULL DEFAULT '',
    new_sources TEXT NOT NULL DEFAULT '[]',
    fixed_sources TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (audit, target_url)
);

CREATE TABLE texts (
    audit INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    markdown BLOB NOT NULL,
    PRIMARY KEY (audit, url_id)
);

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

CREATE VIEW links AS
SELECT DISTINCT documents.audit, source.url AS source_url, target.url AS target_url, fragments.name AS fragment
FROM documents
JOIN urls AS source ON source.audit = documents.audit AND source.id = documents.url_id
JOIN json_each(documents.targets) AS link
LEFT JOIN fragments ON fragments.audit = documents.audit AND fragments.id = -link.value
JOIN urls AS target ON target.audit = documents.audit AND target.id = coalesce(fragments.url_id, link.value);
