BEGIN TRANSACTION;
CREATE TABLE batches (file PRIMARY KEY, address, model, dialect, created, lines, usd, id);
INSERT INTO "batches" VALUES('file-1','ADDRESS','otter','{"form": "schema", "new_cap": false, "system": true}',1.79822168217689108845e+09,1,0.386,'batch_1');
CREATE TABLE setbacks (key PRIMARY KEY, tries, why, time);
CREATE TABLE tickets (key, file, ticket, PRIMARY KEY (key, file));
INSERT INTO "tickets" VALUES('9dd1f9cb5e624168e890b525f101191f1a6796835f055a568f2675282fcfee80','file-1','{"key": "9dd1f9cb5e624168e890b525f101191f1a6796835f055a568f2675282fcfee80", "role": "writer", "prompt": "write", "model": "otter", "attempt": 1, "reply_schema": "{\"type\":\"object\",\"additionalProperties\":false,\"required\":[\"item\",\"options\"],\"properties\":{\"item\":{\"type\":\"integer\"},\"options\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},\"minItems\":4,\"maxItems\":4}}}", "batch": true, "least_input": 12, "most_input": 556, "most_output": 108, "most_usd": 0.386, "margin": 1.0}');
CREATE INDEX by_file ON tickets (file);
COMMIT;
PRAGMA user_version = 1;
