CREATE TABLE public.access_epoch (
    epoch bigint NOT NULL
);
CREATE TABLE public.claims (
    location_key text NOT NULL COLLATE pg_catalog."C",
    object_id bigint NOT NULL,
    claimed_at_ms bigint NOT NULL
);
CREATE TABLE public.commits (
    id bigint NOT NULL,
    commit_id text NOT NULL COLLATE pg_catalog."C",
    committed_at_ms bigint NOT NULL,
    warehouse_id bigint NOT NULL,
    event text NOT NULL,
    kind text NOT NULL,
    object_id bigint,
    version bigint,
    namespace_path text NOT NULL,
    name text,
    snapshot_id bigint,
    metadata_location text,
    body_hash text,
    idempotency_key text,
    principal text DEFAULT 'anonymous'::text NOT NULL,
    transaction_id text COLLATE pg_catalog."C",
    details text,
    feed_place bigint
);
ALTER TABLE public.commits ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.commits_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.doomed_files (
    location_key text NOT NULL COLLATE pg_catalog."C",
    expires_at_ms bigint NOT NULL
);
CREATE TABLE public.feed (
    last_place bigint NOT NULL,
    expired_through bigint NOT NULL
);
CREATE TABLE public.grants (
    id bigint NOT NULL,
    principal_id bigint NOT NULL,
    role text NOT NULL COLLATE pg_catalog."C",
    warehouse_id bigint NOT NULL,
    namespace_id bigint NOT NULL,
    object_id bigint NOT NULL,
    privilege text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE public.grants ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.grants_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.idempotency_keys (
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    request_hash text NOT NULL,
    expires_at_ms bigint NOT NULL,
    error_status bigint,
    object_id bigint,
    body text
);
CREATE TABLE public.jobs (
    id bigint NOT NULL,
    job_id text NOT NULL COLLATE pg_catalog."C",
    warehouse_id bigint NOT NULL,
    object_id bigint NOT NULL,
    namespace_path text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    task text NOT NULL COLLATE pg_catalog."C",
    options text NOT NULL,
    principal text NOT NULL,
    is_scheduled bigint NOT NULL,
    is_cancelled bigint DEFAULT 0 NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    attempts bigint DEFAULT 0 NOT NULL,
    lease_token text,
    due_at_ms bigint,
    created_at_ms bigint NOT NULL,
    started_at_ms bigint,
    finished_at_ms bigint,
    phase text,
    done bigint,
    total bigint,
    cause text,
    result text,
    checkpoint text
);
ALTER TABLE public.jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.lent_files (
    location_key text NOT NULL COLLATE pg_catalog."C",
    borrower_id bigint NOT NULL
);
CREATE TABLE public.memberships (
    principal_id bigint NOT NULL,
    role text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.namespaces (
    id bigint NOT NULL,
    warehouse_id bigint NOT NULL,
    parent_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL,
    path_key text NOT NULL COLLATE pg_catalog."C",
    location_key text NOT NULL COLLATE pg_catalog."C",
    properties text NOT NULL
);
ALTER TABLE public.namespaces ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.namespaces_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.objects (
    id bigint NOT NULL,
    warehouse_id bigint NOT NULL,
    namespace_id bigint,
    is_function bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    commit_id text NOT NULL,
    metadata_location text NOT NULL,
    created_at_ms bigint NOT NULL,
    dropped_at_ms bigint,
    dropped_from text,
    purge_requested bigint DEFAULT 0 NOT NULL,
    turn_since_us bigint DEFAULT 0 NOT NULL,
    turn_until_ms bigint DEFAULT 0 NOT NULL,
    claims_version bigint DEFAULT 0 NOT NULL,
    last_namespace_id bigint,
    dropped_by text,
    dropper text COLLATE pg_catalog."C",
    is_restorable bigint DEFAULT 0 NOT NULL,
    pin_version bigint DEFAULT 0 NOT NULL,
    doomed_until_ms bigint DEFAULT 0 NOT NULL
);
ALTER TABLE public.objects ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.objects_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.pin_keepers (
    keeper_id bigint NOT NULL,
    transaction_id text NOT NULL COLLATE pg_catalog."C",
    object_id bigint NOT NULL
);
CREATE TABLE public.pins (
    transaction_id text NOT NULL COLLATE pg_catalog."C",
    object_id bigint NOT NULL,
    namespace_id bigint NOT NULL,
    path_key text NOT NULL COLLATE pg_catalog."C",
    namespace_path text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    base_commit_id text NOT NULL,
    base_metadata_location text NOT NULL,
    version bigint NOT NULL,
    commit_id text NOT NULL,
    metadata_location text NOT NULL
);
CREATE TABLE public.plans (
    plan_id text NOT NULL COLLATE pg_catalog."C",
    object_id bigint NOT NULL,
    table_uuid text NOT NULL,
    secret text NOT NULL,
    request text,
    expires_at_ms bigint NOT NULL
);
CREATE TABLE public.principals (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    client_id text COLLATE pg_catalog."C",
    secret_hash text COLLATE pg_catalog."C",
    issuer text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    created_at_ms bigint NOT NULL
);
ALTER TABLE public.principals ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.principals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.schema_migrations (
    version bigint NOT NULL,
    applied_at_ms bigint
);
CREATE TABLE public.staged_claims (
    location_key text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    namespace_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    expires_at_ms bigint NOT NULL
);
CREATE TABLE public.tokens (
    token_hash text NOT NULL COLLATE pg_catalog."C",
    secret_hash text COLLATE pg_catalog."C",
    expires_at_ms bigint NOT NULL
);
CREATE TABLE public.transactions (
    transaction_id text NOT NULL COLLATE pg_catalog."C",
    warehouse_id bigint NOT NULL,
    owner text NOT NULL,
    principal text NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    ttl_ms bigint NOT NULL,
    created_at_ms bigint NOT NULL,
    expires_at_ms bigint NOT NULL
);
CREATE TABLE public.upkeep (
    object_id bigint NOT NULL,
    version bigint NOT NULL,
    own_switch bigint NOT NULL,
    looked_at_ms bigint NOT NULL,
    next_look_at_ms bigint NOT NULL
);
CREATE TABLE public.warehouses (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    location text NOT NULL,
    settings text DEFAULT '{}'::text NOT NULL
);
ALTER TABLE public.warehouses ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.warehouses_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.access_epoch VALUES (4676990);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/v1-9015fe04-cd98-4791-ab69-ba2b11d8aa78/', 1, 1798224730931);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/v2-e4d762e3-2649-42da-beaf-5dc1c5bb69c4/', 2, 1798224731137);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/v3-a647c65c-f6b6-46f0-b676-30314a427234/', 3, 1798224731325);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/coop__/eggs-4d7272e3-af07-4757-a978-fa241b71daa0/', 4, 1798224733920);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/borrower-a48edab9-4cc7-48cc-95af-d6826855a50d/', 5, 1798224735020);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/lent/', 6, 1798224735484);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/kept-e4639e19-a3ed-4eae-8022-a6859935ac36/', 7, 1798224735581);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/brown-33bf0c73-07c0-4a33-85d5-349d455b7ee2/', 8, 1798224735705);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/dozens-ec6f7549b06a5243f43e747f573c3f2f/', 9, 1798224735882);
INSERT INTO public.claims VALUES ('file://@FOLDER@/warehouse/tools/rakes-198ed2f3-f8b8-475c-a95e-f7e32e88fb23/', 10, 1798224736111);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/dropped-d593a23f-677b-4cbb-becc-7cbab44a76ee/', 11, 1798224736689);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/doomed-1fbe998f-a9fa-48ed-b6ea-84463e3c5b3a/', 12, 1798224736848);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/white-2afde2fd-6674-4937-bb2f-3192930d292f/', 13, 1798224737984);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/ledger-f9c88f46-8340-4de5-a751-786b069fe223/', 14, 1798224738277);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/once/t-9a444e78-8787-4e12-9302-a07a3b454188/', 15, 1798224738925);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/', 16, 1798224739821);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (44, '42a22758-c842-431d-94a9-aef5b678989c', 1798224738311, 1, 'step', 'transaction', NULL, NULL, '', NULL, NULL, NULL, 'f0211fd0cfcf25c9698a88d6a87b0367d41f1eccdab8caa31506903d05acd1b5', NULL, 'admin', 'a288f0be-0d90-40c1-9b30-c084b7cf501f', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (45, '8cfa1f89-e5bf-43b7-8fc6-d72409b1f47b', 1798224738390, 1, 'commit', 'table', 14, 2, 'farm', 'ledger', NULL, 's3://lake/stored/warehouse/farm/ledger-f9c88f46-8340-4de5-a751-786b069fe223/metadata/00001-8cfa1f89-e5bf-43b7-8fc6-d72409b1f47b.txna288f0be.metadata.json', '6b3e066f73f246b94b8a9ef2aa1c3fa732e7a109c3de30acd476f65059bbe681', NULL, 'admin', 'a288f0be-0d90-40c1-9b30-c084b7cf501f', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (47, 'e06e1f7e-f82a-414a-9fff-2f0c9cfc0c13', 1798224738437, 1, 'step', 'transaction', NULL, NULL, '', NULL, NULL, NULL, 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', 'a288f0be-0d90-40c1-9b30-c084b7cf501f', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (48, '46a3d73b-e806-4a18-a691-57fc2ca31b58', 1798224738488, 1, 'step', 'transaction', NULL, NULL, '', NULL, NULL, NULL, '851b4d3f385a2cf9fb8417ee4f2a602c383b3e8449ee9326fba7edcae3772780', NULL, 'admin', '72fb6a55-c220-4424-ba8c-df0b178cd84e', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (49, 'b6388c9a-2902-4c03-af83-3b32ddd49be6', 1798224738724, 1, 'commit', 'table', 14, 2, 'farm', 'ledger', 692168605767007113, 's3://lake/stored/warehouse/farm/ledger-f9c88f46-8340-4de5-a751-786b069fe223/metadata/00002-b6388c9a-2902-4c03-af83-3b32ddd49be6.txn72fb6a55.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', '72fb6a55-c220-4424-ba8c-df0b178cd84e', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (1, 'd0b6dd0a-c8a4-432f-ba31-a6bfd757d6cd', 1798224730658, 1, 'create', 'namespace', NULL, NULL, 'farm', NULL, NULL, NULL, '02edf982be10b0c503c3672c531de4c3099ef8a1c7dc5aeb96bd827b53b827dc', NULL, 'admin', NULL, NULL, 1);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (2, '8365196c-5c51-432c-803e-361864738093', 1798224730728, 1, 'create', 'namespace', NULL, NULL, 'farmcoop ü', NULL, NULL, NULL, '1d4e029acc5d15621af6129b2d363651c1c784b05bb3d16f9e4e3820b9df4115', NULL, 'admin', NULL, NULL, 2);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (3, 'a17c43ca-5337-4cd0-af11-a391521afc4d', 1798224730961, 1, 'create', 'table', 1, 1, 'farm', 'v1', NULL, 's3://lake/stored/warehouse/farm/v1-9015fe04-cd98-4791-ab69-ba2b11d8aa78/metadata/00000-a17c43ca-5337-4cd0-af11-a391521afc4d.metadata.json', '2ebbf90602d18c4f1156c7a92080d58a5b4dbf4c256753d285e926f62c6277c4', NULL, 'admin', NULL, NULL, 3);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (26, '99bfc691-e445-4b4f-a068-b9bb99dc83fe', 1798224736114, 2, 'create', 'table', 10, 1, 'tools', 'rakes', NULL, 'file://@FOLDER@/warehouse/tools/rakes-198ed2f3-f8b8-475c-a95e-f7e32e88fb23/metadata/00000-99bfc691-e445-4b4f-a068-b9bb99dc83fe.metadata.json', '8ef0946b7de72e9acc5fd8640033310f9f71a5bf393f87fa3468d81e927c471c', NULL, 'admin', NULL, NULL, 26);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (27, '8cc0a703-418b-45ba-8335-6f0ef6b6810b', 1798224736179, 0, 'create', 'principal', NULL, NULL, '', 'ann', NULL, NULL, '0a415d093333cd95fe06123e3eb1bd1855692da3ea6dc6931c96db6a0d4f9100', NULL, 'admin', NULL, '{"name":"ann","roles":["hands"],"client-id":"ann","created-at-ms":1798224736153}', 27);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (28, 'afd9fcc9-7e0a-46f4-9334-3e0adc68fe4c', 1798224736218, 0, 'create', 'principal', NULL, NULL, '', 'bob', NULL, NULL, '9e6cee71df91c283e957d4d1f8b5224ab7d28039b26def161ae65692b771e394', NULL, 'admin', NULL, '{"name":"bob","roles":[],"client-id":"bob","created-at-ms":1798224736195}', 28);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (29, '89b34f78-c26a-47ab-b46f-d271e348ebf2', 1798224736300, 0, 'create', 'principal', NULL, NULL, '', 'cy', NULL, NULL, 'a6a984a4db60fd94893321f7ad100589dbf2a74804a765c364e1ece574531e18', NULL, 'admin', NULL, '{"name":"cy","roles":[],"issuer":"https://id.invalid","subject":"u-17","created-at-ms":1798224736252}', 29);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (30, 'd1395679-d98a-417d-a801-8c39d6586088', 1798224736336, 1, 'create', 'grant', NULL, NULL, 'farmcoop ü', NULL, NULL, NULL, 'b7dc634e8e3217c701d5561ec76307fc3f7aa3d15a3de77bf927bc17c046f8f4', NULL, 'admin', NULL, '{"grant-id":1,"role":"hands","privilege":"read","namespace":["farm","coop ü"]}', 30);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (31, '63f97c8c-9166-4aec-8f1b-b9f5a423fc64', 1798224736385, 1, 'create', 'grant', 2, NULL, 'farm', 'v2', NULL, NULL, 'c6caa379aeb740b6e6d1888c452199efb70405632c4d63ac117cc34c488dfec8', NULL, 'admin', NULL, '{"grant-id":2,"principal":"ann","privilege":"write","namespace":["farm"],"table":"v2"}', 31);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (32, 'df98ae14-3dcf-4641-9cf5-e7f33d755fe5', 1798224736427, 1, 'create', 'grant', 8, NULL, 'farm', 'brown', NULL, NULL, '2b0e2164716704248be072dc414a15bf4978433ea5b9f5af83507a5b4b1ebb16', NULL, 'admin', NULL, '{"grant-id":3,"principal":"bob","privilege":"read","namespace":["farm"],"view":"brown"}', 32);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (33, '691773ad-0872-4130-8a39-3d839ebb1718', 1798224736505, 1, 'create', 'grant', NULL, NULL, '', NULL, NULL, NULL, '7152937a0f25be63a5660133ac62cf1748ab1394fecd512679432c89e80bebbe', NULL, 'admin', NULL, '{"grant-id":4,"principal":"cy","privilege":"describe"}', 33);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (34, 'a5a76327-d61b-43b5-9cf9-7d79da9e7223', 1798224736698, 1, 'create', 'table', 11, 1, 'farm', 'dropped', NULL, 's3://lake/stored/warehouse/farm/dropped-d593a23f-677b-4cbb-becc-7cbab44a76ee/metadata/00000-a5a76327-d61b-43b5-9cf9-7d79da9e7223.metadata.json', '14cd2fac881758bc6328460ec1145bf08bf6e1d46b36646a5d21947983ddd8d6', NULL, 'admin', NULL, NULL, 34);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (35, '8310d515-eed0-4d90-ac20-1b02ab04942c', 1798224736857, 1, 'create', 'table', 12, 1, 'farm', 'doomed', NULL, 's3://lake/stored/warehouse/farm/doomed-1fbe998f-a9fa-48ed-b6ea-84463e3c5b3a/metadata/00000-8310d515-eed0-4d90-ac20-1b02ab04942c.metadata.json', 'ef625e1d8d14c7905de59a6f199e307d48e58f09f0ba9d20bfe4216dad329729', NULL, 'admin', NULL, NULL, 35);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (53, 'd61725e5-6600-4e5d-8504-b774ceb917d6', 1798224739830, 1, 'create', 'table', 16, 1, 'farm', 'expiring', NULL, 's3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/metadata/00000-d61725e5-6600-4e5d-8504-b774ceb917d6.metadata.json', '0ce4711f281e6e17d6fdb2ac4c49304fe33820fabb0ab4f61b7e34d7873e616f', NULL, 'admin', NULL, NULL, 48);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (54, '1a9d65be-6490-4001-80eb-128a1eae0b49', 1798224740114, 1, 'commit', 'table', 16, 2, 'farm', 'expiring', 8190638102008671948, 's3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/metadata/00001-1a9d65be-6490-4001-80eb-128a1eae0b49.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 49);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (4, '446e4be4-cbca-4e79-bdef-a21da6fa6d46', 1798224731144, 1, 'create', 'table', 2, 1, 'farm', 'v2', NULL, 's3://lake/stored/warehouse/farm/v2-e4d762e3-2649-42da-beaf-5dc1c5bb69c4/metadata/00000-446e4be4-cbca-4e79-bdef-a21da6fa6d46.metadata.json', '46a3e536fff00da2a4b72df08b78d5f54b461251a2869eb04b9ac95ecf0422e8', NULL, 'admin', NULL, NULL, 4);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (5, '6ac9316d-dce6-42a7-9385-0372bb74e2f5', 1798224731330, 1, 'create', 'table', 3, 1, 'farm', 'v3', NULL, 's3://lake/stored/warehouse/farm/v3-a647c65c-f6b6-46f0-b676-30314a427234/metadata/00000-6ac9316d-dce6-42a7-9385-0372bb74e2f5.metadata.json', '4f16c2ec6e619c81a685c5c382ca28bc716129b9aa1ae532a50d57a86038e91a', NULL, 'admin', NULL, NULL, 5);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (6, 'dab6e274-08c3-41a7-bd05-92bd534f974c', 1798224731838, 1, 'commit', 'table', 1, 2, 'farm', 'v1', 4773657761661240281, 's3://lake/stored/warehouse/farm/v1-9015fe04-cd98-4791-ab69-ba2b11d8aa78/metadata/00001-dab6e274-08c3-41a7-bd05-92bd534f974c.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 6);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (7, '0752daaa-eec7-4796-92d9-e6aa722fcbd4', 1798224731965, 1, 'commit', 'table', 1, 3, 'farm', 'v1', NULL, 's3://lake/stored/warehouse/farm/v1-9015fe04-cd98-4791-ab69-ba2b11d8aa78/metadata/00002-0752daaa-eec7-4796-92d9-e6aa722fcbd4.metadata.json', 'cb90cc8defaaa499ef699c6e9cae525ffa06b0358dca1dcc55ccdc44b3f2de5a', NULL, 'admin', NULL, NULL, 7);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (8, '146b8c72-395c-447b-92ad-cf302425e964', 1798224732300, 1, 'commit', 'table', 1, 4, 'farm', 'v1', 3476783569531326639, 's3://lake/stored/warehouse/farm/v1-9015fe04-cd98-4791-ab69-ba2b11d8aa78/metadata/00003-146b8c72-395c-447b-92ad-cf302425e964.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 8);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (9, '7b15c3f4-663a-4a14-8daa-7d063668c5af', 1798224732589, 1, 'commit', 'table', 2, 2, 'farm', 'v2', 5616889002851451480, 's3://lake/stored/warehouse/farm/v2-e4d762e3-2649-42da-beaf-5dc1c5bb69c4/metadata/00001-7b15c3f4-663a-4a14-8daa-7d063668c5af.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 9);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (10, '65bbff97-9858-4471-ae7b-6467739879ad', 1798224732722, 1, 'commit', 'table', 2, 3, 'farm', 'v2', NULL, 's3://lake/stored/warehouse/farm/v2-e4d762e3-2649-42da-beaf-5dc1c5bb69c4/metadata/00002-65bbff97-9858-4471-ae7b-6467739879ad.metadata.json', '2588735c22bcd0965742ccf304a29e5116b0755e1c9fd2ee1d303c80b9e8f922', NULL, 'admin', NULL, NULL, 10);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (11, '93085ba3-5341-4832-99de-d9119f4c6fc3', 1798224732988, 1, 'commit', 'table', 2, 4, 'farm', 'v2', 7145710537271149310, 's3://lake/stored/warehouse/farm/v2-e4d762e3-2649-42da-beaf-5dc1c5bb69c4/metadata/00003-93085ba3-5341-4832-99de-d9119f4c6fc3.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 11);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (12, '54eeae3b-5fb2-4aef-ab27-aa0c2fae3fc9', 1798224733241, 1, 'commit', 'table', 3, 2, 'farm', 'v3', 4201455722504361253, 's3://lake/stored/warehouse/farm/v3-a647c65c-f6b6-46f0-b676-30314a427234/metadata/00001-54eeae3b-5fb2-4aef-ab27-aa0c2fae3fc9.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 12);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (13, 'abd94267-b308-4eec-a3e3-e4f47b930cde', 1798224733352, 1, 'commit', 'table', 3, 3, 'farm', 'v3', NULL, 's3://lake/stored/warehouse/farm/v3-a647c65c-f6b6-46f0-b676-30314a427234/metadata/00002-abd94267-b308-4eec-a3e3-e4f47b930cde.metadata.json', '86c52a1a2b91041ee8f7f30f70b82e65cd268443b6a5b34cdbb534f39df1f86a', NULL, 'admin', NULL, NULL, 13);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (14, '4b2652ce-e06c-40cc-9c29-50a2e243fbac', 1798224733737, 1, 'commit', 'table', 3, 4, 'farm', 'v3', 5236028901389632676, 's3://lake/stored/warehouse/farm/v3-a647c65c-f6b6-46f0-b676-30314a427234/metadata/00003-4b2652ce-e06c-40cc-9c29-50a2e243fbac.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 14);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (15, 'ad10b226-be70-41e2-9d88-e38342da153b', 1798224733928, 1, 'create', 'table', 4, 1, 'farmcoop ü', 'eggs', NULL, 's3://lake/stored/warehouse/farm/coop__/eggs-4d7272e3-af07-4757-a978-fa241b71daa0/metadata/00000-ad10b226-be70-41e2-9d88-e38342da153b.metadata.json', '9bb1c50b6a264781b486169297ca631bff52f19d0ea2aa5c59e6a8070ef50dc5', NULL, 'admin', NULL, NULL, 15);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (16, '529f495e-1986-4cc1-9d10-5800d23e84f9', 1798224734857, 1, 'commit', 'table', 4, 2, 'farmcoop ü', 'eggs', 1165947806798009551, 's3://lake/stored/warehouse/farm/coop__/eggs-4d7272e3-af07-4757-a978-fa241b71daa0/metadata/00001-529f495e-1986-4cc1-9d10-5800d23e84f9.metadata.json', 'e616f615d928c9c8a4e190fb866b5feb8d4c95cc77c51eff3523026fd970ed0a', NULL, 'admin', NULL, NULL, 16);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (17, '69a0540d-6331-4692-90c7-7f0b0cacfe8a', 1798224735027, 1, 'create', 'table', 5, 1, 'farm', 'borrower', NULL, 's3://lake/stored/warehouse/farm/borrower-a48edab9-4cc7-48cc-95af-d6826855a50d/metadata/00000-69a0540d-6331-4692-90c7-7f0b0cacfe8a.metadata.json', '2a75f5eb96fa1fc7a4eb87a1b619d1464592a286a4bc5b75566d7e22c431b0e0', NULL, 'admin', NULL, NULL, 17);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (18, 'a647d002-111d-4889-ab8b-50b896b8aa37', 1798224735319, 1, 'commit', 'table', 5, 2, 'farm', 'borrower', 862210528920974172, 's3://lake/stored/warehouse/farm/borrower-a48edab9-4cc7-48cc-95af-d6826855a50d/metadata/00001-a647d002-111d-4889-ab8b-50b896b8aa37.metadata.json', '7fc803f506979d9247f716a0367e79fba95a5d2bcfee679160f1b58bc4ee99b4', NULL, 'admin', NULL, NULL, 18);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (19, '1d21153c-2fb8-47c1-82cd-38a04f618b3a', 1798224735486, 1, 'create', 'table', 6, 1, 'farm', 'lender', NULL, 's3://lake/stored/warehouse/lent/metadata/00000-1d21153c-2fb8-47c1-82cd-38a04f618b3a.metadata.json', 'f60d502d85bf0b21d7398806d21cc2cdfd3c5b2170f2fbf94ca9fd8e38877d30', NULL, 'admin', NULL, NULL, 19);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (20, '8d7db1c3-3364-4179-8b2d-5b645bfcd465', 1798224735588, 1, 'create', 'table', 7, 1, 'farm', 'kept', NULL, 's3://lake/stored/warehouse/farm/kept-e4639e19-a3ed-4eae-8022-a6859935ac36/metadata/00000-8d7db1c3-3364-4179-8b2d-5b645bfcd465.metadata.json', '8212b1e276ff2e8ef4d34cc4b2e63d342045f5e51771a888a176158ba0f1016e', NULL, 'admin', NULL, NULL, 20);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (21, '53dd673e-401c-44ef-a80d-d8cfbe04a8b4', 1798224735706, 1, 'create', 'view', 8, 1, 'farm', 'brown', NULL, 's3://lake/stored/warehouse/farm/brown-33bf0c73-07c0-4a33-85d5-349d455b7ee2/metadata/00000-53dd673e-401c-44ef-a80d-d8cfbe04a8b4.metadata.json', '18ddd2162bb572eec27369a499c12497a35a94203ad814d24046c0a6bb05e0b9', NULL, 'admin', NULL, NULL, 21);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (22, '3a5ccf9b-aebd-4d9a-83f9-a106285846b4', 1798224735791, 1, 'commit', 'view', 8, 2, 'farm', 'brown', NULL, 's3://lake/stored/warehouse/farm/brown-33bf0c73-07c0-4a33-85d5-349d455b7ee2/metadata/00001-3a5ccf9b-aebd-4d9a-83f9-a106285846b4.metadata.json', '6c4d280d3345ea91926cfa6e8d1b81b801939f49fdedc4abbf4a6739dbca06b2', NULL, 'admin', NULL, NULL, 22);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (23, 'b5e3f927-02b3-4b04-acf2-412b7bd2b589', 1798224735884, 1, 'create', 'function', 9, 1, 'farm', 'dozens', NULL, 's3://lake/stored/warehouse/farm/dozens-ec6f7549b06a5243f43e747f573c3f2f/metadata/00000-b5e3f927-02b3-4b04-acf2-412b7bd2b589.metadata.json', '0a62adb61f515ab8c0d7232fdad5aab455ca875d8c8d0fd5b1ed58d4a595a8c0', NULL, 'admin', NULL, NULL, 23);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (24, 'd60469ca-7c05-4226-8810-06bfa1d413a8', 1798224735937, 0, 'create', 'warehouse', NULL, NULL, '', 'shed', NULL, NULL, 'e3c55d9919edcc190926d0b51563e47ccb9993a3292a9729d9f90618a4610d2e', NULL, 'admin', NULL, '{"name":"shed","location":"file://@FOLDER@/warehouse","trino-catalog":"tools"}', 24);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (25, 'fcf869c6-8ece-4b1f-9a76-e0e087710fc0', 1798224735985, 2, 'create', 'namespace', NULL, NULL, 'tools', NULL, NULL, NULL, '1b13891890b50f9044e3c79e8094fffa69982c93c6c836846454f9e3f5074234', NULL, 'admin', NULL, NULL, 25);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (36, '83f689a4-ac2e-48a9-bddc-1e2e6029964d', 1798224737175, 1, 'commit', 'table', 11, 2, 'farm', 'dropped', 5559255724885436110, 's3://lake/stored/warehouse/farm/dropped-d593a23f-677b-4cbb-becc-7cbab44a76ee/metadata/00001-83f689a4-ac2e-48a9-bddc-1e2e6029964d.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 36);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (37, '197da4aa-b244-4c1c-904f-bd35953d5bf8', 1798224737514, 1, 'commit', 'table', 12, 2, 'farm', 'doomed', 2656309920354554584, 's3://lake/stored/warehouse/farm/doomed-1fbe998f-a9fa-48ed-b6ea-84463e3c5b3a/metadata/00001-197da4aa-b244-4c1c-904f-bd35953d5bf8.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 37);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (38, '7bbfcdda-702f-429d-8e2c-99549fcf1777', 1798224737629, 1, 'drop', 'table', 11, 3, 'farm', 'dropped', NULL, 's3://lake/stored/warehouse/farm/dropped-d593a23f-677b-4cbb-becc-7cbab44a76ee/metadata/00001-83f689a4-ac2e-48a9-bddc-1e2e6029964d.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 38);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (39, '4898518d-9c29-4dff-b14c-626ea7ca87bc', 1798224737725, 1, 'drop', 'table', 12, 3, 'farm', 'doomed', NULL, 's3://lake/stored/warehouse/farm/doomed-1fbe998f-a9fa-48ed-b6ea-84463e3c5b3a/metadata/00001-197da4aa-b244-4c1c-904f-bd35953d5bf8.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, '{"purge-requested":true}', 39);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (40, 'd7e0479e-b41b-4d5b-a626-73cb31cb23b6', 1798224737819, 1, 'drop', 'table', 6, 2, 'farm', 'lender', NULL, 's3://lake/stored/warehouse/lent/metadata/00000-1d21153c-2fb8-47c1-82cd-38a04f618b3a.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, '{"purge-requested":true}', 40);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (41, '189f6a3a-06de-4474-86bd-1a4bccbb4f5e', 1798224737995, 1, 'create', 'view', 13, 1, 'farm', 'white', NULL, 's3://lake/stored/warehouse/farm/white-2afde2fd-6674-4937-bb2f-3192930d292f/metadata/00000-189f6a3a-06de-4474-86bd-1a4bccbb4f5e.metadata.json', '3f41abcafe5f60b9699792c29356dffbc82baaca8a64dff413510a48ea008b87', NULL, 'admin', NULL, NULL, 41);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (42, 'd4e31b69-6a58-4551-a75e-a1a99c565b86', 1798224738096, 1, 'drop', 'view', 13, 2, 'farm', 'white', NULL, 's3://lake/stored/warehouse/farm/white-2afde2fd-6674-4937-bb2f-3192930d292f/metadata/00000-189f6a3a-06de-4474-86bd-1a4bccbb4f5e.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 42);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (43, 'a478a800-c1da-4fc4-bf74-cfaac384b43a', 1798224738279, 1, 'create', 'table', 14, 1, 'farm', 'ledger', NULL, 's3://lake/stored/warehouse/farm/ledger-f9c88f46-8340-4de5-a751-786b069fe223/metadata/00000-a478a800-c1da-4fc4-bf74-cfaac384b43a.metadata.json', '941c85d054c58aa5d9c8ed9d9f1dbdfc16f72abfb4125a308d54a74f7fb15724', NULL, 'admin', NULL, NULL, 43);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (46, '8cfa1f89-e5bf-43b7-8fc6-d72409b1f47b', 1798224738424, 1, 'commit', 'table', 14, NULL, 'farm', 'ledger', NULL, 's3://lake/stored/warehouse/farm/ledger-f9c88f46-8340-4de5-a751-786b069fe223/metadata/00001-8cfa1f89-e5bf-43b7-8fc6-d72409b1f47b.txna288f0be.metadata.json', '6b3e066f73f246b94b8a9ef2aa1c3fa732e7a109c3de30acd476f65059bbe681', NULL, 'admin', 'a288f0be-0d90-40c1-9b30-c084b7cf501f', NULL, 44);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (50, 'e2b1a830-d0e7-495e-8c9a-078972daaf6f', 1798224738819, 1, 'create', 'namespace', NULL, NULL, 'once', NULL, NULL, NULL, '981901973e23e714855dc24306878b687cd8584e46a9089855ce92190e1fda88', 'c6b28f3d-9764-4cc9-8ef4-31e90f85ff6f', 'admin', NULL, NULL, 45);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (51, '2d84c82c-6cdf-4cdd-b2d1-f3bfdb971be4', 1798224738925, 1, 'create', 'table', 15, 1, 'once', 't', NULL, 's3://lake/stored/warehouse/once/t-9a444e78-8787-4e12-9302-a07a3b454188/metadata/00000-2d84c82c-6cdf-4cdd-b2d1-f3bfdb971be4.metadata.json', '3264e49851fdc02a394348350093e90edf5eea5485e17b719323ed567a81ca27', '0967fee7-78ac-4dda-a37b-c5c593a322ad', 'admin', NULL, NULL, 46);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (52, 'b472c88d-2abe-4907-b924-245fb12fdab3', 1798224739018, 1, 'create', 'namespace', NULL, NULL, 'later', NULL, NULL, NULL, 'c74ae5234dc3c735016bd25ca8cdf93de365f53965f43fdd6112f2ec4b86a49d', NULL, 'admin', NULL, NULL, 47);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (55, '9d158c0e-9558-463a-92c9-6414546ace75', 1798224740401, 1, 'commit', 'table', 16, 3, 'farm', 'expiring', 7248617286992514249, 's3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/metadata/00002-9d158c0e-9558-463a-92c9-6414546ace75.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 50);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (56, 'e2006f80-d784-4126-a7ed-7a5264859271', 1798224740578, 1, 'commit', 'table', 16, 4, 'farm', 'expiring', 56362197085244407, 's3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/metadata/00003-e2006f80-d784-4126-a7ed-7a5264859271.metadata.json', '4e34c3e865483b7d6fd3660f04071e481d8007455ab6c4c624ad027c4a80be57', NULL, 'admin', NULL, NULL, 51);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (57, '3a4d55ba-d395-4728-8e05-5d1f4ff18e2c', 1798224740818, 1, 'commit', 'table', 16, 5, 'farm', 'expiring', NULL, 's3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/metadata/00004-3a4d55ba-d395-4728-8e05-5d1f4ff18e2c.metadata.json', '', NULL, 'admin', NULL, NULL, 52);
INSERT INTO public.doomed_files VALUES ('s3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/data/aaf8bbcb-4ea9-4bbc-9391-ac5183ce00f2.parquet/', 1798231940921);
INSERT INTO public.feed VALUES (52, 0);
INSERT INTO public.grants OVERRIDING SYSTEM VALUE VALUES (1, 0, 'hands', 1, 2, 0, 'read');
INSERT INTO public.grants OVERRIDING SYSTEM VALUE VALUES (2, 1, '', 1, 0, 2, 'write');
INSERT INTO public.grants OVERRIDING SYSTEM VALUE VALUES (3, 2, '', 1, 0, 8, 'read');
INSERT INTO public.grants OVERRIDING SYSTEM VALUE VALUES (4, 3, '', 1, 0, 0, 'describe');
INSERT INTO public.idempotency_keys VALUES ('c6b28f3d-9764-4cc9-8ef4-31e90f85ff6f', '9101127e9ddaa3502db65a6faeeaf60a1add8b0bd76664f20030002592b00add', 1798226538819, NULL, NULL, '{"namespace":["once"],"properties":{"location":"s3://lake/stored/warehouse/once"}}');
INSERT INTO public.idempotency_keys VALUES ('0967fee7-78ac-4dda-a37b-c5c593a322ad', '3ef25842145d4624287903ee1e961101cabc60c66b375a261cbd3df4a3b0ff74', 1798226538925, NULL, 15, NULL);
INSERT INTO public.idempotency_keys VALUES ('54e2731a-3c2d-422c-8381-246c85fc134f', '9c06a73d5fc2b780fbc7b43f8caee9def6d3543f5ca3e400e30372aa9983828f', 1798226538960, 404, NULL, '{"error":{"message":"Namespace does not exist: later","type":"NoSuchNamespaceException","code":404}}');
INSERT INTO public.jobs OVERRIDING SYSTEM VALUE VALUES (1, '6a755962-a1e4-4820-b512-48ca106822aa', 1, 1, 'farm', 'v1', 'check', '{"dry-run":false}', 'admin', 0, 0, 'done', 1, NULL, NULL, 1798224739253, 1798224739280, 1798224739624, 'checking files', 6, 0, NULL, '{"clean":true,"snapshots":2,"manifests":2,"files":2,"problem-count":0,"problems":[]}', NULL);
INSERT INTO public.jobs OVERRIDING SYSTEM VALUE VALUES (3, '76341ed2-fede-4940-893d-7948dd57c8f6', 1, 3, 'farm', 'v3', 'check', '{"dry-run":false}', 'admin', 0, 0, 'queued', 0, NULL, 0, 1798224740989, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.jobs OVERRIDING SYSTEM VALUE VALUES (2, '07bdfb72-e4d3-4b60-b63b-e08d504c5bf6', 1, 16, 'farm', 'expiring', 'expire-snapshots', '{"dry-run":false,"older-than":"0s"}', 'admin', 0, 0, 'running', 1, 'f36ebd01-6a6e-4167-915a-f831da0d3b38', 1798224742384, 1798224740618, 1798224740626, NULL, 'deleting data files', 2, 2, NULL, NULL, '{"table-uuid":"56fb1176-3365-4a9a-9a96-2676a4122fda","snapshots":[{"sequence-number":1,"snapshot-id":8190638102008671948,"timestamp-ms":1798224740046,"manifest-list":"s3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/metadata/snap-8190638102008671948-1-334ad317-978d-4794-b661-f43568e3043c.avro","schema-id":0},{"sequence-number":2,"snapshot-id":7248617286992514249,"parent-snapshot-id":8190638102008671948,"timestamp-ms":1798224740332,"manifest-list":"s3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/metadata/snap-7248617286992514249-1-32470670-e08e-47b1-b497-9f01aa3eb6ec.avro","schema-id":0}],"statistics":[],"refs":{}}');
INSERT INTO public.lent_files VALUES ('s3://lake/stored/warehouse/lent/5.parquet/', 5);
INSERT INTO public.memberships VALUES (1, 'hands');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (1, 1, 0, 'farm', 'farm', '1ab5ba4e0e5b782adabc2f110ed2fa0825b43e1b6dc71c42fdbb70d331841c73', 's3://lake/stored/warehouse/farm/', '{"owner":"ann","location":"s3://lake/stored/warehouse/farm"}');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (2, 1, 1, 'coop ü', 'farmcoop ü', '1be8798bb947552d43091edf07df77213e96998c03bb2830bde1faf805354dd6', 's3://lake/stored/warehouse/farm/coop__/', '{"location":"s3://lake/stored/warehouse/farm/coop__"}');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (3, 2, 0, 'tools', 'tools', '9ed902b94a47d2aa929ce9f155c9498e25b0b03dd97fedc32bfa58da57ae6844', 'file://@FOLDER@/warehouse/tools/', '{"location":"file://@FOLDER@/warehouse/tools"}');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (4, 1, 0, 'once', 'once', 'c9f66e25dcfc699d2cc910fcc1ebc38e9ad9f1eea931ade3af6ced7ec1ff3edb', 's3://lake/stored/warehouse/once/', '{"location":"s3://lake/stored/warehouse/once"}');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (5, 1, 0, 'later', 'later', '63a025e4fcca129b6f4a8c8fd0f02f91942e8cd1aac8b7543f2cc75ae401b8c5', 's3://lake/stored/warehouse/later/', '{"location":"s3://lake/stored/warehouse/later"}');
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (16, 1, 1, 0, 'expiring', 'table', 6, '3a4d55ba-d395-4728-8e05-5d1f4ff18e2c', 's3://lake/stored/warehouse/farm/expiring-56fb1176-3365-4a9a-9a96-2676a4122fda/metadata/00004-3a4d55ba-d395-4728-8e05-5d1f4ff18e2c.metadata.json', 1798224739806, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 1798231940921);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (7, 1, 1, 0, 'kept', 'table', 1, '8d7db1c3-3364-4179-8b2d-5b645bfcd465', 's3://lake/stored/warehouse/farm/kept-e4639e19-a3ed-4eae-8022-a6859935ac36/metadata/00000-8d7db1c3-3364-4179-8b2d-5b645bfcd465.metadata.json', 1798224735578, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (11, 1, NULL, 0, 'dropped', 'table', 3, '83f689a4-ac2e-48a9-bddc-1e2e6029964d', 's3://lake/stored/warehouse/farm/dropped-d593a23f-677b-4cbb-becc-7cbab44a76ee/metadata/00001-83f689a4-ac2e-48a9-bddc-1e2e6029964d.metadata.json', 1798224736657, 1798224737602, 'farm', 0, 0, 0, 1, 1, 'admin', 'admin', 1, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 0, 'v1', 'table', 4, '146b8c72-395c-447b-92ad-cf302425e964', 's3://lake/stored/warehouse/farm/v1-9015fe04-cd98-4791-ab69-ba2b11d8aa78/metadata/00003-146b8c72-395c-447b-92ad-cf302425e964.metadata.json', 1798224730891, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (8, 1, 1, 0, 'brown', 'view', 2, '3a5ccf9b-aebd-4d9a-83f9-a106285846b4', 's3://lake/stored/warehouse/farm/brown-33bf0c73-07c0-4a33-85d5-349d455b7ee2/metadata/00001-3a5ccf9b-aebd-4d9a-83f9-a106285846b4.metadata.json', 1798224735702, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (2, 1, 1, 0, 'v2', 'table', 4, '93085ba3-5341-4832-99de-d9119f4c6fc3', 's3://lake/stored/warehouse/farm/v2-e4d762e3-2649-42da-beaf-5dc1c5bb69c4/metadata/00003-93085ba3-5341-4832-99de-d9119f4c6fc3.metadata.json', 1798224731103, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (9, 1, 1, 1, 'dozens', 'function', 1, 'b5e3f927-02b3-4b04-acf2-412b7bd2b589', 's3://lake/stored/warehouse/farm/dozens-ec6f7549b06a5243f43e747f573c3f2f/metadata/00000-b5e3f927-02b3-4b04-acf2-412b7bd2b589.metadata.json', 1798224735854, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (3, 1, 1, 0, 'v3', 'table', 4, '4b2652ce-e06c-40cc-9c29-50a2e243fbac', 's3://lake/stored/warehouse/farm/v3-a647c65c-f6b6-46f0-b676-30314a427234/metadata/00003-4b2652ce-e06c-40cc-9c29-50a2e243fbac.metadata.json', 1798224731303, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (10, 2, 3, 0, 'rakes', 'table', 1, '99bfc691-e445-4b4f-a068-b9bb99dc83fe', 'file://@FOLDER@/warehouse/tools/rakes-198ed2f3-f8b8-475c-a95e-f7e32e88fb23/metadata/00000-99bfc691-e445-4b4f-a068-b9bb99dc83fe.metadata.json', 1798224736090, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (5, 1, 1, 0, 'borrower', 'table', 2, 'a647d002-111d-4889-ab8b-50b896b8aa37', 's3://lake/stored/warehouse/farm/borrower-a48edab9-4cc7-48cc-95af-d6826855a50d/metadata/00001-a647d002-111d-4889-ab8b-50b896b8aa37.metadata.json', 1798224734941, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (12, 1, NULL, 0, 'doomed', 'table', 3, '197da4aa-b244-4c1c-904f-bd35953d5bf8', 's3://lake/stored/warehouse/farm/doomed-1fbe998f-a9fa-48ed-b6ea-84463e3c5b3a/metadata/00001-197da4aa-b244-4c1c-904f-bd35953d5bf8.metadata.json', 1798224736832, 1798224737713, 'farm', 1, 0, 0, 1, 1, 'admin', 'admin', 1, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (14, 1, 1, 0, 'ledger', 'table', 2, '8cfa1f89-e5bf-43b7-8fc6-d72409b1f47b', 's3://lake/stored/warehouse/farm/ledger-f9c88f46-8340-4de5-a751-786b069fe223/metadata/00001-8cfa1f89-e5bf-43b7-8fc6-d72409b1f47b.txna288f0be.metadata.json', 1798224738268, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 2, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (4, 1, 2, 0, 'eggs', 'table', 2, '529f495e-1986-4cc1-9d10-5800d23e84f9', 's3://lake/stored/warehouse/farm/coop__/eggs-4d7272e3-af07-4757-a978-fa241b71daa0/metadata/00001-529f495e-1986-4cc1-9d10-5800d23e84f9.metadata.json', 1798224733896, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 1, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (6, 1, NULL, 0, 'lender', 'table', 2, '1d21153c-2fb8-47c1-82cd-38a04f618b3a', 's3://lake/stored/warehouse/lent/metadata/00000-1d21153c-2fb8-47c1-82cd-38a04f618b3a.metadata.json', 1798224735452, 1798224737809, 'farm', 1, 0, 0, 1, 1, 'admin', 'admin', 1, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (15, 1, 4, 0, 't', 'table', 1, '2d84c82c-6cdf-4cdd-b2d1-f3bfdb971be4', 's3://lake/stored/warehouse/once/t-9a444e78-8787-4e12-9302-a07a3b454188/metadata/00000-2d84c82c-6cdf-4cdd-b2d1-f3bfdb971be4.metadata.json', 1798224738924, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (13, 1, NULL, 0, 'white', 'view', 2, '189f6a3a-06de-4474-86bd-1a4bccbb4f5e', 's3://lake/stored/warehouse/farm/white-2afde2fd-6674-4937-bb2f-3192930d292f/metadata/00000-189f6a3a-06de-4474-86bd-1a4bccbb4f5e.metadata.json', 1798224737966, 1798224738092, 'farm', 0, 0, 0, 1, 1, 'admin', 'admin', 1, 0, 0);
INSERT INTO public.pin_keepers VALUES (14, '72fb6a55-c220-4424-ba8c-df0b178cd84e', 14);
INSERT INTO public.pin_keepers VALUES (4, '72fb6a55-c220-4424-ba8c-df0b178cd84e', 4);
INSERT INTO public.pins VALUES ('72fb6a55-c220-4424-ba8c-df0b178cd84e', 4, 2, '1be8798bb947552d43091edf07df77213e96998c03bb2830bde1faf805354dd6', 'farmcoop ü', 'eggs', '529f495e-1986-4cc1-9d10-5800d23e84f9', 's3://lake/stored/warehouse/farm/coop__/eggs-4d7272e3-af07-4757-a978-fa241b71daa0/metadata/00001-529f495e-1986-4cc1-9d10-5800d23e84f9.metadata.json', 1, '529f495e-1986-4cc1-9d10-5800d23e84f9', 's3://lake/stored/warehouse/farm/coop__/eggs-4d7272e3-af07-4757-a978-fa241b71daa0/metadata/00001-529f495e-1986-4cc1-9d10-5800d23e84f9.metadata.json');
INSERT INTO public.pins VALUES ('72fb6a55-c220-4424-ba8c-df0b178cd84e', 14, 1, '1ab5ba4e0e5b782adabc2f110ed2fa0825b43e1b6dc71c42fdbb70d331841c73', 'farm', 'ledger', '8cfa1f89-e5bf-43b7-8fc6-d72409b1f47b', 's3://lake/stored/warehouse/farm/ledger-f9c88f46-8340-4de5-a751-786b069fe223/metadata/00001-8cfa1f89-e5bf-43b7-8fc6-d72409b1f47b.txna288f0be.metadata.json', 2, 'b6388c9a-2902-4c03-af83-3b32ddd49be6', 's3://lake/stored/warehouse/farm/ledger-f9c88f46-8340-4de5-a751-786b069fe223/metadata/00002-b6388c9a-2902-4c03-af83-3b32ddd49be6.txn72fb6a55.metadata.json');
INSERT INTO public.plans VALUES ('8f7323f2-9529-4ffd-ba6a-f999f45c396e', 2, 'e4d762e3-2649-42da-beaf-5dc1c5bb69c4', '76a858a3-075f-47e6-8b75-69cca80326b8', '{"filter":null,"case-sensitive":null,"min-rows-requested":null,"start-snapshot-id":null,"snapshot-id":7145710537271149310,"schema-id":0,"stats-field-ids":[]}', 1798246339110);
INSERT INTO public.principals OVERRIDING SYSTEM VALUE VALUES (1, 'ann', 'ann', 'f4ca65945deede6d6c99a8bc6a44b7af490359da2104501ea9faf63a3e96ac0f', NULL, NULL, 1798224736153);
INSERT INTO public.principals OVERRIDING SYSTEM VALUE VALUES (2, 'bob', 'bob', '6035ba8610148e64aa47d9116148c713c9fca8515d79f152befbd91676269cb5', NULL, NULL, 1798224736195);
INSERT INTO public.principals OVERRIDING SYSTEM VALUE VALUES (3, 'cy', NULL, NULL, 'https://id.invalid', 'u-17', 1798224736252);
INSERT INTO public.schema_migrations VALUES (1, 1798224729681);
INSERT INTO public.schema_migrations VALUES (2, 1798224729925);
INSERT INTO public.schema_migrations VALUES (3, 1798224730149);
INSERT INTO public.schema_migrations VALUES (4, 1798224730257);
INSERT INTO public.staged_claims VALUES ('s3://lake/stored/warehouse/farm/staged-048876a5-9021-4892-9e34-9377ed7a68e5/', 'admin', 1, 'staged', 1798311139087);
INSERT INTO public.tokens VALUES ('582c64f8aabfc612a0b3bb6adf33759c6e67ebcf96d1a5a5784e49f7ea0b0400', NULL, 1798228330412);
INSERT INTO public.tokens VALUES ('ef581c7c981c1031c1220d157c85f547945e6d12da37933b6518f81e4c368269', NULL, 1798228330464);
INSERT INTO public.tokens VALUES ('4a26f90d937bf8e0e3e4f747b9ae0c373730a63b4a12a3c33a286a2484b3c609', NULL, 1798228330560);
INSERT INTO public.tokens VALUES ('3858f73dcffbc49b9b0a4a75f3a34b3110dda68df109fb908025c1baf33e27fd', 'f4ca65945deede6d6c99a8bc6a44b7af490359da2104501ea9faf63a3e96ac0f', 1798228336538);
INSERT INTO public.transactions VALUES ('a288f0be-0d90-40c1-9b30-c084b7cf501f', 1, 'admin', 'admin', 'committed', 3600000, 1798224738293, 1798224738424);
INSERT INTO public.transactions VALUES ('72fb6a55-c220-4424-ba8c-df0b178cd84e', 1, 'admin', 'admin', 'open', 3600000, 1798224738464, 1798228338721);
INSERT INTO public.upkeep VALUES (1, 4, 0, 1798224732740, 1798224732740);
INSERT INTO public.upkeep VALUES (2, 4, 0, 1798224733814, 1798224733814);
INSERT INTO public.upkeep VALUES (3, 4, 0, 1798224733814, 1798224733814);
INSERT INTO public.upkeep VALUES (4, 2, 0, 1798224734914, 1798224734914);
INSERT INTO public.upkeep VALUES (5, 2, 0, 1798224735996, 1798224735996);
INSERT INTO public.upkeep VALUES (7, 1, 2, 1798224735996, 1798224747996);
INSERT INTO public.upkeep VALUES (10, 1, 0, 1798224737059, 1798224737059);
INSERT INTO public.upkeep VALUES (14, 2, 0, 1798224739200, 1798224739200);
INSERT INTO public.upkeep VALUES (15, 1, 0, 1798224739200, 1798224739200);
INSERT INTO public.upkeep VALUES (16, 6, 0, 1798224741316, 1798224741316);
INSERT INTO public.warehouses OVERRIDING SYSTEM VALUE VALUES (1, 'default', 's3://lake/stored/warehouse', '{"allowed-locations":["file://@FOLDER@/warehouse"],"storage-access":"asked"}');
INSERT INTO public.warehouses OVERRIDING SYSTEM VALUE VALUES (2, 'shed', 'file://@FOLDER@/warehouse', '{"trino-catalog":"tools"}');
SELECT pg_catalog.setval('public.commits_id_seq', 57, true);
SELECT pg_catalog.setval('public.grants_id_seq', 4, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 3, true);
SELECT pg_catalog.setval('public.namespaces_id_seq', 5, true);
SELECT pg_catalog.setval('public.objects_id_seq', 16, true);
SELECT pg_catalog.setval('public.principals_id_seq', 3, true);
SELECT pg_catalog.setval('public.warehouses_id_seq', 2, true);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (location_key, object_id);
ALTER TABLE ONLY public.commits
    ADD CONSTRAINT commits_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.doomed_files
    ADD CONSTRAINT doomed_files_pkey PRIMARY KEY (location_key);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_principal_id_role_warehouse_id_namespace_id_object_i_key UNIQUE (principal_id, role, warehouse_id, namespace_id, object_id, privilege);
ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (idempotency_key);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_job_id_key UNIQUE (job_id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.lent_files
    ADD CONSTRAINT lent_files_pkey PRIMARY KEY (location_key, borrower_id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_pkey PRIMARY KEY (principal_id, role);
ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_path_key_key UNIQUE (path_key);
ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_warehouse_id_parent_id_name_key UNIQUE (warehouse_id, parent_id, name);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_namespace_id_is_function_name_key UNIQUE (namespace_id, is_function, name);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pin_keepers
    ADD CONSTRAINT pin_keepers_pkey PRIMARY KEY (keeper_id, transaction_id, object_id);
ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pins_pkey PRIMARY KEY (transaction_id, object_id);
ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pins_transaction_id_path_key_name_key UNIQUE (transaction_id, path_key, name);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_pkey PRIMARY KEY (plan_id);
ALTER TABLE ONLY public.principals
    ADD CONSTRAINT principals_client_id_key UNIQUE (client_id);
ALTER TABLE ONLY public.principals
    ADD CONSTRAINT principals_issuer_subject_key UNIQUE (issuer, subject);
ALTER TABLE ONLY public.principals
    ADD CONSTRAINT principals_name_key UNIQUE (name);
ALTER TABLE ONLY public.principals
    ADD CONSTRAINT principals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.principals
    ADD CONSTRAINT principals_secret_hash_key UNIQUE (secret_hash);
ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.staged_claims
    ADD CONSTRAINT staged_claims_pkey PRIMARY KEY (location_key, owner, namespace_id, name);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.transactions
    ADD CONSTRAINT transactions_pkey PRIMARY KEY (transaction_id);
ALTER TABLE ONLY public.upkeep
    ADD CONSTRAINT upkeep_pkey PRIMARY KEY (object_id);
ALTER TABLE ONLY public.warehouses
    ADD CONSTRAINT warehouses_name_key UNIQUE (name);
ALTER TABLE ONLY public.warehouses
    ADD CONSTRAINT warehouses_pkey PRIMARY KEY (id);
CREATE INDEX claims_by_object ON public.claims USING btree (object_id);
CREATE INDEX commits_by_body ON public.commits USING btree (body_hash) WHERE (snapshot_id IS NOT NULL);
CREATE INDEX commits_by_commit_id ON public.commits USING btree (commit_id);
CREATE INDEX commits_by_object ON public.commits USING btree (object_id, feed_place) WHERE (feed_place IS NOT NULL);
CREATE INDEX commits_by_place ON public.commits USING btree (feed_place) WHERE (feed_place IS NOT NULL);
CREATE INDEX commits_by_transaction ON public.commits USING btree (transaction_id) WHERE (transaction_id IS NOT NULL);
CREATE INDEX commits_to_place ON public.commits USING btree (id) WHERE (feed_place IS NULL);
CREATE INDEX doomed_files_by_expiry ON public.doomed_files USING btree (expires_at_ms);
CREATE INDEX grants_by_namespace ON public.grants USING btree (namespace_id);
CREATE INDEX grants_by_object ON public.grants USING btree (object_id);
CREATE INDEX idempotency_keys_by_expiry ON public.idempotency_keys USING btree (expires_at_ms);
CREATE INDEX jobs_by_due ON public.jobs USING btree (due_at_ms) WHERE (due_at_ms IS NOT NULL);
CREATE INDEX jobs_by_finish ON public.jobs USING btree (finished_at_ms);
CREATE INDEX jobs_by_object ON public.jobs USING btree (object_id, task, id);
CREATE INDEX jobs_by_warehouse ON public.jobs USING btree (warehouse_id, id);
CREATE UNIQUE INDEX jobs_one_running ON public.jobs USING btree (object_id) WHERE (state = 'running'::text);
CREATE UNIQUE INDEX jobs_one_scheduled ON public.jobs USING btree (object_id, task) WHERE ((is_scheduled = 1) AND (due_at_ms IS NOT NULL));
CREATE INDEX lent_files_by_borrower ON public.lent_files USING btree (borrower_id);
CREATE INDEX memberships_by_role ON public.memberships USING btree (role);
CREATE INDEX namespaces_by_location ON public.namespaces USING btree (location_key);
CREATE INDEX objects_by_dropper ON public.objects USING btree (dropper, name) WHERE (dropper IS NOT NULL);
CREATE INDEX objects_by_kind ON public.objects USING btree (namespace_id, kind, name);
CREATE INDEX objects_by_last_namespace ON public.objects USING btree (last_namespace_id) WHERE (last_namespace_id IS NOT NULL);
CREATE INDEX objects_to_purge ON public.objects USING btree (id) WHERE (purge_requested > 0);
CREATE INDEX objects_to_restore ON public.objects USING btree (warehouse_id, dropped_at_ms, id) WHERE (is_restorable = 1);
CREATE INDEX pin_keepers_by_pin ON public.pin_keepers USING btree (transaction_id, object_id);
CREATE INDEX plans_by_expiry ON public.plans USING btree (expires_at_ms);
CREATE INDEX staged_claims_by_expiry ON public.staged_claims USING btree (expires_at_ms);
CREATE INDEX staged_claims_by_name ON public.staged_claims USING btree (namespace_id, name);
CREATE INDEX tokens_by_expiry ON public.tokens USING btree (expires_at_ms);
CREATE INDEX transactions_by_state ON public.transactions USING btree (state, expires_at_ms);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_object_id_fkey FOREIGN KEY (object_id) REFERENCES public.objects(id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_warehouse_id_fkey FOREIGN KEY (warehouse_id) REFERENCES public.warehouses(id);
ALTER TABLE ONLY public.memberships
    ADD CONSTRAINT memberships_principal_id_fkey FOREIGN KEY (principal_id) REFERENCES public.principals(id);
ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_warehouse_id_fkey FOREIGN KEY (warehouse_id) REFERENCES public.warehouses(id);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_namespace_id_fkey FOREIGN KEY (namespace_id) REFERENCES public.namespaces(id);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_warehouse_id_fkey FOREIGN KEY (warehouse_id) REFERENCES public.warehouses(id);
