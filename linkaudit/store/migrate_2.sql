-- From format 2 to format 3.

-- Format 2 kept what was observed among the flags of `served`, and marked a page that only nofollow links named in `need`.
ALTER TABLE urls ADD COLUMN observed INTEGER NOT NULL DEFAULT 0;
UPDATE urls SET observed = (served >> 27 & 1) + 4 * (served >> 28 & 1) + 8 * (served >> 30 & 1) + 16 * (served >> 35 & 1)
    + 2 * (iif(need & 8, served, need) >> 23 & 1)
WHERE (served | need) >> 23;

-- Format 2 didn't record what a suggestion rested on. Only a redirect's is known to be no guess.
ALTER TABLE findings ADD COLUMN is_guess INTEGER NOT NULL DEFAULT 0;
UPDATE findings SET is_guess = 1
WHERE suggestion NOT NULL AND reason IN ('http_status', 'soft_404', 'missing_fragment', 'redirect_to_home');

ALTER TABLE findings ADD COLUMN source_title TEXT;
ALTER TABLE findings ADD COLUMN context TEXT;
ALTER TABLE findings ADD COLUMN edit_url TEXT;
ALTER TABLE findings ADD COLUMN ignored TEXT;
ALTER TABLE documents ADD COLUMN contexts BLOB;
ALTER TABLE history ADD COLUMN worked REAL;
ALTER TABLE history ADD COLUMN recent TEXT NOT NULL DEFAULT '';
ALTER TABLE history ADD COLUMN new_sources TEXT NOT NULL DEFAULT '[]';
ALTER TABLE history ADD COLUMN fixed_sources TEXT NOT NULL DEFAULT '[]';
UPDATE history SET fixed_sources = sources, failing_since = NULL, failures = 0 WHERE change = 'fixed';

ALTER TABLE urls RENAME COLUMN lane TO queue;

-- Formats 1 and 2 stored a probe's bare folder, without the place of the made-up name and the ending after it.
UPDATE OR REPLACE probes
SET folder = folder || '{}' || ltrim(substr(url, length(folder || 'linkaudit-') + 1), '0123456789abcdef')
WHERE NOT instr(folder, '{');
-- Format 2 gave a number in a query no shape, and had another name for one feature.
UPDATE OR REPLACE probes SET folder = replace(folder, '{}', '{0}')
WHERE instr(folder, '?') AND substr(url, instr(folder, '{'), 1) GLOB '[0-9]';
UPDATE probes SET look = replace(look, '"is_not_of_folder":', '"is_not_default":');

-- Format 2 kept these facts of a repository's file among its anchors, as names that start with a space.
ALTER TABLE documents ADD COLUMN file TEXT;
UPDATE documents SET (file, anchors) = (
    SELECT json_object(
        'line_count', max(iif(value GLOB ' lines=*', CAST(substr(value, 8) AS INTEGER), 0)),
        'is_built', max(value = ' built'),
        'build_adds_anchors', max(value = ' incomplete'),
        'build_may_add', json_group_array(substr(value, 10)) FILTER (WHERE value GLOB ' may add=*')
    ), json_group_array(value) FILTER (WHERE value NOT GLOB ' *')
    FROM json_each(documents.anchors)
)
WHERE anchors GLOB '[[]" lines=[0-9]*';
