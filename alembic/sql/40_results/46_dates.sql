CREATE OR REPLACE FUNCTION geostore.day_of(cell text, day_first boolean) RETURNS date
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    months constant text := '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?';
    found text[];
    parts text[];  -- year, month and day
    first_of_month date;
BEGIN
    cell := btrim(left(cell, 40));
    IF cell ~ '^[0-9]{4}-[0-9][0-9]-[0-9][0-9]([^0-9]|$)' THEN  -- the usual form, without the cost of capturing its parts
        parts := string_to_array(left(cell, 10), '-');
    ELSIF cell ~ '^[12][0-9]{3}(\.0|[-/.][0-9][0-9]?([-/.][0-9][0-9]?([^0-9]|$).*)?)?$' THEN
        parts := regexp_match(cell, '^([0-9]{4})(?:\.0$|[-/.]([0-9]+)(?:[-/.]([0-9]+))?)?');
    ELSIF cell ~ '^(19|20)[0-9]{6}(T|$)' THEN
        parts := ARRAY[left(cell, 4), substr(cell, 5, 2), substr(cell, 7, 2)];
    ELSIF cell ~ '^[0-9][0-9]?[-/.][0-9][0-9]?[-/.][0-9]{4}([^0-9]|$)' THEN
        found := string_to_array(translate(left(cell, 10), '/. T,', '-----'), '-');
        -- Dates with full stops have the day first everywhere.
        parts := CASE WHEN day_first OR cell ~ '^[0-9]+\.' THEN ARRAY[left(found[3], 4), found[2], found[1]]
                      ELSE ARRAY[left(found[3], 4), found[1], found[2]] END;
    ELSIF cell ~ '[0-9]{4}' THEN  -- as in "Mon, 4 Jan 2027" and "January 4th, 2027"
        found := regexp_match(lower(cell),
            '^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:([0-9][0-9]?)[a-z.]*[ -])?' || months
            || '[ -](?:([0-9][0-9]?)[a-z]*,? )?([0-9]{4})(?:[^0-9]|$)');
        parts := ARRAY[found[4], (strpos('  janfebmaraprmayjunjulaugsepoctnovdec', found[2]) / 3)::text,
                       coalesce(found[1], found[3])];
    END IF;
    IF parts[1]::integer > 0 AND coalesce(parts[2]::integer, 1) BETWEEN 1 AND 12 THEN
        first_of_month := make_date(parts[1]::integer, coalesce(parts[2]::integer, 1), 1);
        IF extract(day FROM first_of_month + (coalesce(parts[3]::integer, 1) - 1)) = coalesce(parts[3]::integer, 1) THEN
            RETURN first_of_month + (coalesce(parts[3]::integer, 1) - 1);
        END IF;
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION geostore.day_of IS
    'The day that a cell names, or NULL. A year or a month alone gives its first day. day_first is for 03/04/2020.';
