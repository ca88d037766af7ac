-- What random text is made of. Each database keeps the pieces that its encoding has.
CREATE TABLE pieces(alphabet text, piece text);

INSERT INTO pieces SELECT alphabet, unnest(pieces) FROM (VALUES
  ('ascii', ARRAY['a', 'A', 'b', 'B', 'z', 'aa', 'ch', 'Ch', 'cs', 'ccs', 'i', 'I', 'ss', 'v', 'w',
    '0', '1', '9', '10', ' ', '  ', '-', '_', '.', ',', '''', '"', '\', '{', '(', E'\t', E'\001',
    E'\177']),
  ('streets', ARRAY[' St.', ' St', ' st.', ' Ave', ' Main', ' main', 'A', 'a', '-A', ', A', ' A',
    ' #', '/', '1', '2', '5', '12', '1/2', ', Apt ', ' N.', ' O''Neil', ' Straße', ' Strasse',
    ' Côte', ' Coté', ' Å']),
  ('codes', ARRAY['A', 'a', 'B', 'X', 'x', 'SKU', 'sku', '0', '00', '1', '01', '7', '42', '-', '-',
    '_', '.', '/', ' ', '+']),
  ('marks', ARRAY['a', 'A', 'e', 'E', 'o', 'h', '1', '-', ' ', 'é', 'É', 'è', 'ô', 'ö', 'Ö', 'å',
    'ä', 'æ', 'ñ', 'ÿ', 'ß', 'µ', 'İ', 'ı', 'ệ', 'ơ', U&'\0300', U&'\0301', U&'\0302', U&'\0308',
    U&'\030A', U&'\031B', U&'\0323', U&'\00A0', U&'\00AD', U&'\200D']),
  ('emoji', ARRAY['a', '1', ' ', '©', '❤', '🙂', '👍', '👩', '💻', U&'\+01F3FD', U&'\+01F1F8',
    U&'\+01F1EA', U&'\FE0F', U&'\200D', U&'\20E3', U&'\FB01', U&'\FFFD', U&'\+10FFFF']),
  ('scripts', ARRAY['a', '2', '²', '٢', 'и', 'И', 'й', U&'\0306', 'σ', 'ς', 'Σ', 'א', 'ب', 'क',
    U&'\094D', 'ก', 'เ', U&'\0E48', 'か', 'カ', 'が', 'ｶ', 'ー', '東', '京', '한', U&'\1112',
    U&'\1161', U&'\11AB', U&'\+020000'])
) AS alphabets(alphabet, pieces);
