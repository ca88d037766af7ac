-- Sorts small groups of words under each collation. The words of a group are made of a few pieces
-- that act on each other in some language, and share a prefix that may end between two of them.
SELECT setseed(0.3);

CREATE TABLE alphabets (pieces text[]);
INSERT INTO alphabets VALUES
('{c,h,C,H,ch,i,d,z,s,dz,l,L,·,ŀ,j,ǆ,ž}'),
('{a,A,å,aa,Aa,æ,ä,ø,z,v,w,ü,y,þ,th,ß,ss,e,œ}'),
('{เ,แ,ก,ข,า,ำ,ฯ,ๆ,ฤ,ๅ,ເ,ກ,-}'),
('{あ,ア,ｱ,ー,ゝ,ゞ,か,が,ｶ,ﾞ,ぁ,々,東,㍿}'),
('{0,1,9,10,٣,²,½,①," ",-,a,€,Ⅷ}'),
(ARRAY['a', 'é', 'ạ', 'и', 'й', 'ς', U&'\0301', U&'\0306', U&'\0323', U&'\FFFD']),
(ARRAY['한', '하', 'ㄱ', '韓', U&'\1112', U&'\1161', U&'\11AB', U&'\+020000', U&'\0378']),
(ARRAY['ে', 'া', 'ো', 'ஷ', 'க', U&'\0BCD', U&'\0F71', U&'\0F73', U&'\0FB2', U&'\200D']);

CREATE TABLE spelled AS
SELECT family, prefix || random_text(pieces, 4) AS word
FROM (SELECT row_number() OVER () AS family, pieces, random_text(pieces, 12) AS prefix
      FROM (SELECT n, ARRAY(SELECT unnest(pieces) ORDER BY random() LIMIT 2 + n % 5) AS pieces
            FROM alphabets, generate_series(1, 60) AS n) AS chosen) AS families,
     generate_series(1, 2 + family % 17);

SELECT format('SELECT count(*) FROM (SELECT FROM spelled ORDER BY family, word COLLATE %I, ctid) AS sorted', name)
FROM collations \gexec
