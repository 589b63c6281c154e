-- A name in, the 64-bit key that the gazetteer knows it by out. These functions repeat geostore/text/hashing.py and
-- the tokeniser, and a test holds them equal. The table of characters is the tokeniser's own.

CREATE OR REPLACE FUNCTION geostore.name_letters(name text) RETURNS bigint[] LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    letters bigint[] := '{}';
    in_word boolean := false;
    entry bigint;
BEGIN
    -- An entry is -1 for a separator, 0 for a mark to skip, and else one or two folded code points, negated if the
    -- character is a word by itself.
    FOREACH entry IN ARRAY ARRAY(
        SELECT coalesce((SELECT c.letters[(ascii(sign) & 127) + 1] FROM geostore.lookup_characters c
                         WHERE page = ascii(sign) >> 7), -ascii(sign))
        FROM string_to_table(name, NULL) sign)
    LOOP
        CONTINUE WHEN entry = 0;
        IF entry <> -1 THEN
            IF (entry < 0 OR NOT in_word) AND letters <> '{}' THEN
                letters := letters || 0::bigint;
            END IF;
            letters := letters || array_remove(ARRAY[abs(entry) & 2097151, abs(entry) >> 21], 0);
        END IF;
        in_word := entry > 0;
    END LOOP;
    RETURN letters;
END $$;
COMMENT ON FUNCTION geostore.name_letters IS
    'Internal. The code points of a name without case, accents or punctuation, with 0 between words.';

-- bigint arithmetic raises an error where the hash wraps around, so both of these work on 32-bit halves.
CREATE OR REPLACE FUNCTION geostore.key_times(key bigint, plus bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN ((((key & 4294967295) * 2135587861 + plus) >> 32) + (((key & 4294967295) * -1640531527) & 4294967295)
        + (key >> 32) * 2135587861) << 32 | (((key & 4294967295) * 2135587861 + plus) & 4294967295);
COMMENT ON FUNCTION geostore.key_times IS 'Internal. A key times the hash''s multiplier, plus a 32-bit number.';

CREATE OR REPLACE FUNCTION geostore.key_sum(first bigint, second bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN ((first >> 32) * 31 + (second >> 32) + (((first & 4294967295) * 31 + (second & 4294967295)) >> 32)) << 32
       | (((first & 4294967295) * 31 + (second & 4294967295)) & 4294967295);
COMMENT ON FUNCTION geostore.key_sum IS 'Internal. 31 times one key plus another.';

CREATE OR REPLACE FUNCTION geostore.name_key(letters bigint[], phrase bigint DEFAULT NULL, word bigint DEFAULT 1)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    letter bigint;
BEGIN
    FOREACH letter IN ARRAY letters || 0::bigint LOOP
        IF letter <> 0 THEN
            word := geostore.key_times(word # letter, (word >> 32) & 4294967295);
        ELSIF word <> 1 THEN
            phrase := geostore.key_sum(phrase, word);
            phrase := geostore.key_times(phrase, 0);
            phrase := coalesce(phrase # ((phrase >> 29) & 34359738367), word);
            word := 1;
        END IF;
    END LOOP;
    RETURN phrase;
END $$;
COMMENT ON FUNCTION geostore.name_key IS
    'Internal. The key of these letters, after earlier words with the key `phrase` and a part of a word, if any.';

CREATE OR REPLACE FUNCTION geostore.near_keys(letters bigint[], first integer, last integer)
RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    script constant bigint := (SELECT max(each) FROM unnest(letters) each);
    alphabet constant bigint[] := CASE
        WHEN script <= 122 THEN ARRAY(SELECT generate_series(97, 122))  -- Latin
        WHEN script BETWEEN 945 AND 969 THEN ARRAY(SELECT generate_series(945, 969))  -- Greek
        WHEN script BETWEEN 1072 AND 1119 THEN ARRAY(SELECT generate_series(1072, 1103)) || '{1108,1110,1112}'
        WHEN script BETWEEN 1488 AND 1514 THEN ARRAY(SELECT generate_series(1488, 1514))  -- Hebrew
        WHEN script BETWEEN 1569 AND 1791 THEN ARRAY(SELECT generate_series(1575, 1610))  -- Arabic
        ELSE '{}' END;
    keys bigint[] := '{}';
    phrase bigint := geostore.name_key(letters[:first - 1]);
    word bigint := 1;
    rest bigint[];
    later bigint[];  -- the keys of the words after this one
    tail bigint[];  -- the rest of this word
    other bigint;
    key bigint;
    next bigint;
BEGIN
    FOR at IN first .. last + 1 LOOP
        rest := letters[at + 1:];
        -- A letter too many, two swapped, and a space left out or mistyped.
        keys := keys || ARRAY[
            geostore.name_key(rest, phrase, word),
            geostore.name_key(rest[:1] || letters[at:at] || rest[2:], phrase, word),
            geostore.name_key(0::bigint || letters[at:], phrase, word),
            geostore.name_key(0::bigint || rest, phrase, word)];
        -- A letter left out or mistyped. These are most of the work, so they hash only the word that changes.
        IF word = 1 THEN
            later := ARRAY(SELECT geostore.name_key(string_to_array(each, ' ')::bigint[])
                           FROM unnest((string_to_array(array_to_string(letters[at:], ' '), ' 0 '))[2:]) each);
        END IF;
        tail := letters[at:coalesce(array_position(letters, 0::bigint, at) - 1, cardinality(letters))];
        FOR replaced IN 0 .. least(cardinality(tail), 1) LOOP
            rest := tail[replaced + 1:];
            FOREACH other IN ARRAY alphabet LOOP
                key := geostore.key_times(word # other, (word >> 32) & 4294967295);
                FOREACH next IN ARRAY rest LOOP
                    key := geostore.key_times(key # next, (key >> 32) & 4294967295);
                END LOOP;
                IF phrase IS NOT NULL THEN
                    key := geostore.key_sum(phrase, key);
                    key := geostore.key_times(key, 0);
                    key := key # ((key >> 29) & 34359738367);
                END IF;
                FOREACH next IN ARRAY later LOOP
                    key := geostore.key_sum(key, next);
                    key := geostore.key_times(key, 0);
                    key := key # ((key >> 29) & 34359738367);
                END LOOP;
                keys := keys || key;
            END LOOP;
        END LOOP;
        IF letters[at] = 0 THEN
            phrase := geostore.name_key('{}', phrase, word);
            word := 1;
        ELSE
            word := geostore.key_times(word # letters[at], (word >> 32) & 4294967295);
        END IF;
    END LOOP;
    RETURN keys;
END $$;
COMMENT ON FUNCTION geostore.near_keys IS
    'Internal. The keys of all names that are one typing error away, in the whole words from `first` to `last`.';
