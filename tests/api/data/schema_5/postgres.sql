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
INSERT INTO public.access_epoch VALUES (6113974);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/v1-99450383-71eb-452b-a59b-ca9a0378b829/', 1, 1798225929552);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/v2-764a0d89-a497-4a41-aefd-f225c8e1ee13/', 2, 1798225929662);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/v3-fea7439a-220c-4b4e-9868-95f3b746382b/', 3, 1798225929801);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/coop__/eggs-4997aacc-6aee-4f27-9558-f85076ba06bf/', 4, 1798225931398);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/borrower-86259a21-b877-4f81-9c9b-8c9e696882b6/', 5, 1798225932292);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/lent/', 6, 1798225932518);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/kept-3f9d4a7a-128d-4aec-8a4d-e8082c276b78/', 7, 1798225932573);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/brown-e401d456-df2e-4bb1-b320-f4cb638a0fca/', 8, 1798225932651);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/dozens-ec6f7549b06a5243f43e747f573c3f2f/', 9, 1798225932773);
INSERT INTO public.claims VALUES ('file://@FOLDER@/warehouse/tools/rakes-bd12132d-80fc-493e-9102-6e78a35f038a/', 10, 1798225932822);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/dropped-40bff37c-446c-41a4-9495-8ab2d8b12b9d/', 11, 1798225932998);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/doomed-2b1a5bbb-a86d-4e10-aee7-cb04c86ee2a2/', 12, 1798225933052);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/white-1c9e859f-0489-435c-bf70-b6c1c4ad3f1a/', 13, 1798225933405);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/ledger-df726360-2127-49fb-8a6c-d5e49187bb86/', 14, 1798225933468);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/once/t-0015d4b9-b8c3-4c53-a0a3-f2c4a18a2a4d/', 15, 1798225933754);
INSERT INTO public.claims VALUES ('s3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/', 16, 1798225934271);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (44, 'e92ebe68-c39c-49ac-87ce-5c2e6469f173', 1798225933483, 1, 'step', 'transaction', NULL, NULL, '', NULL, NULL, NULL, 'f0211fd0cfcf25c9698a88d6a87b0367d41f1eccdab8caa31506903d05acd1b5', NULL, 'admin', '912eee8e-33ca-46c5-9537-55876106e62a', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (45, '722e298b-c643-4f5f-b42f-dc5a9f740eed', 1798225933524, 1, 'commit', 'table', 14, 2, 'farm', 'ledger', NULL, 's3://lake/stored/warehouse/farm/ledger-df726360-2127-49fb-8a6c-d5e49187bb86/metadata/00001-722e298b-c643-4f5f-b42f-dc5a9f740eed.txn912eee8e.metadata.json', '6b3e066f73f246b94b8a9ef2aa1c3fa732e7a109c3de30acd476f65059bbe681', NULL, 'admin', '912eee8e-33ca-46c5-9537-55876106e62a', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (47, 'eb02baf2-c1d9-472a-a3e5-19d0dde2ba51', 1798225933538, 1, 'step', 'transaction', NULL, NULL, '', NULL, NULL, NULL, 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', '912eee8e-33ca-46c5-9537-55876106e62a', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (48, '581532e2-6f66-4053-8cd1-9cfabf9de2eb', 1798225933561, 1, 'step', 'transaction', NULL, NULL, '', NULL, NULL, NULL, '851b4d3f385a2cf9fb8417ee4f2a602c383b3e8449ee9326fba7edcae3772780', NULL, 'admin', '1aabf5d0-bdfd-4100-885c-f1a840aadf48', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (49, '5c38828a-2359-479c-a9d7-bbbb192ce2f6', 1798225933699, 1, 'commit', 'table', 14, 2, 'farm', 'ledger', 7667899204661018414, 's3://lake/stored/warehouse/farm/ledger-df726360-2127-49fb-8a6c-d5e49187bb86/metadata/00002-5c38828a-2359-479c-a9d7-bbbb192ce2f6.txn1aabf5d0.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', '1aabf5d0-bdfd-4100-885c-f1a840aadf48', NULL, 0);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (1, '39a45411-97d9-4e08-a678-8b669d9b749b', 1798225929378, 1, 'create', 'namespace', NULL, NULL, 'farm', NULL, NULL, NULL, '02edf982be10b0c503c3672c531de4c3099ef8a1c7dc5aeb96bd827b53b827dc', NULL, 'admin', NULL, NULL, 1);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (2, '62d71521-5a0e-45df-bb73-9fb51ab5ab78', 1798225929417, 1, 'create', 'namespace', NULL, NULL, 'farmcoop ü', NULL, NULL, NULL, '1d4e029acc5d15621af6129b2d363651c1c784b05bb3d16f9e4e3820b9df4115', NULL, 'admin', NULL, NULL, 2);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (3, '833b3b61-ca15-4ad1-aed2-05e18fc62022', 1798225929557, 1, 'create', 'table', 1, 1, 'farm', 'v1', NULL, 's3://lake/stored/warehouse/farm/v1-99450383-71eb-452b-a59b-ca9a0378b829/metadata/00000-833b3b61-ca15-4ad1-aed2-05e18fc62022.metadata.json', '2ebbf90602d18c4f1156c7a92080d58a5b4dbf4c256753d285e926f62c6277c4', NULL, 'admin', NULL, NULL, 3);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (4, '151a679b-5d4b-4385-80eb-5053241e02b2', 1798225929663, 1, 'create', 'table', 2, 1, 'farm', 'v2', NULL, 's3://lake/stored/warehouse/farm/v2-764a0d89-a497-4a41-aefd-f225c8e1ee13/metadata/00000-151a679b-5d4b-4385-80eb-5053241e02b2.metadata.json', '46a3e536fff00da2a4b72df08b78d5f54b461251a2869eb04b9ac95ecf0422e8', NULL, 'admin', NULL, NULL, 4);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (5, 'ebf40acd-8256-4e28-a295-01ed352f91a7', 1798225929802, 1, 'create', 'table', 3, 1, 'farm', 'v3', NULL, 's3://lake/stored/warehouse/farm/v3-fea7439a-220c-4b4e-9868-95f3b746382b/metadata/00000-ebf40acd-8256-4e28-a295-01ed352f91a7.metadata.json', '4f16c2ec6e619c81a685c5c382ca28bc716129b9aa1ae532a50d57a86038e91a', NULL, 'admin', NULL, NULL, 5);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (6, 'a5e1cdf3-0035-47a0-8c7b-4f844a992c38', 1798225929997, 1, 'commit', 'table', 1, 2, 'farm', 'v1', 3942287551988257874, 's3://lake/stored/warehouse/farm/v1-99450383-71eb-452b-a59b-ca9a0378b829/metadata/00001-a5e1cdf3-0035-47a0-8c7b-4f844a992c38.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 6);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (7, '5560b81e-9028-43ba-a6ef-b16c6bc0a5b5', 1798225930047, 1, 'commit', 'table', 1, 3, 'farm', 'v1', NULL, 's3://lake/stored/warehouse/farm/v1-99450383-71eb-452b-a59b-ca9a0378b829/metadata/00002-5560b81e-9028-43ba-a6ef-b16c6bc0a5b5.metadata.json', 'a3983f11968911e40abed0051f3dcc64c1a6045ceaae3b3077338aa9c10aa1cc', NULL, 'admin', NULL, NULL, 7);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (8, 'f30532e3-e254-4b1f-a916-38e93c7d30fa', 1798225930289, 1, 'commit', 'table', 1, 4, 'farm', 'v1', 1486183477283197606, 's3://lake/stored/warehouse/farm/v1-99450383-71eb-452b-a59b-ca9a0378b829/metadata/00003-f30532e3-e254-4b1f-a916-38e93c7d30fa.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 8);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (9, 'd259b025-151c-42b4-8bc7-df51391facac', 1798225930461, 1, 'commit', 'table', 2, 2, 'farm', 'v2', 137243899460131246, 's3://lake/stored/warehouse/farm/v2-764a0d89-a497-4a41-aefd-f225c8e1ee13/metadata/00001-d259b025-151c-42b4-8bc7-df51391facac.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 9);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (10, '0a8c5319-0982-49ac-a1d0-069efc62585f', 1798225930554, 1, 'commit', 'table', 2, 3, 'farm', 'v2', NULL, 's3://lake/stored/warehouse/farm/v2-764a0d89-a497-4a41-aefd-f225c8e1ee13/metadata/00002-0a8c5319-0982-49ac-a1d0-069efc62585f.metadata.json', '97c869283c1d64d637889e7a3151b26bd29d06271ea664a75ff94772eabae092', NULL, 'admin', NULL, NULL, 10);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (11, '4ab91131-faa2-4ef7-9b86-d5b360033e46', 1798225930753, 1, 'commit', 'table', 2, 4, 'farm', 'v2', 8345108651610987191, 's3://lake/stored/warehouse/farm/v2-764a0d89-a497-4a41-aefd-f225c8e1ee13/metadata/00003-4ab91131-faa2-4ef7-9b86-d5b360033e46.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 11);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (12, '2eec54dd-8610-4108-8ef6-83b6c1d67965', 1798225930916, 1, 'commit', 'table', 3, 2, 'farm', 'v3', 1552830084756178549, 's3://lake/stored/warehouse/farm/v3-fea7439a-220c-4b4e-9868-95f3b746382b/metadata/00001-2eec54dd-8610-4108-8ef6-83b6c1d67965.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 12);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (13, 'f750e827-137e-43dc-9368-c7900d5cc179', 1798225930953, 1, 'commit', 'table', 3, 3, 'farm', 'v3', NULL, 's3://lake/stored/warehouse/farm/v3-fea7439a-220c-4b4e-9868-95f3b746382b/metadata/00002-f750e827-137e-43dc-9368-c7900d5cc179.metadata.json', 'fd12d0f0edec7d68c38c118294aa44288c28a5c9d2167d13ebb4d4fb0c4abcad', NULL, 'admin', NULL, NULL, 13);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (14, '7752be20-f543-4434-8268-155ad92e940b', 1798225931231, 1, 'commit', 'table', 3, 4, 'farm', 'v3', 8505084391221982820, 's3://lake/stored/warehouse/farm/v3-fea7439a-220c-4b4e-9868-95f3b746382b/metadata/00003-7752be20-f543-4434-8268-155ad92e940b.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 14);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (15, 'fb19677c-25aa-4c3a-a70e-78c25006c1d9', 1798225931399, 1, 'create', 'table', 4, 1, 'farmcoop ü', 'eggs', NULL, 's3://lake/stored/warehouse/farm/coop__/eggs-4997aacc-6aee-4f27-9558-f85076ba06bf/metadata/00000-fb19677c-25aa-4c3a-a70e-78c25006c1d9.metadata.json', '9bb1c50b6a264781b486169297ca631bff52f19d0ea2aa5c59e6a8070ef50dc5', NULL, 'admin', NULL, NULL, 15);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (50, '35d9210a-869f-4182-9075-19c00973feca', 1798225933710, 1, 'create', 'namespace', NULL, NULL, 'once', NULL, NULL, NULL, '981901973e23e714855dc24306878b687cd8584e46a9089855ce92190e1fda88', 'cf6b86d5-b0f1-41a4-aff9-dd88035f80ee', 'admin', NULL, NULL, 45);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (54, '4be8ed56-9978-418a-ba08-390d3d30dc70', 1798225934488, 1, 'commit', 'table', 16, 2, 'farm', 'expiring', 4475491689875134864, 's3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/metadata/00001-4be8ed56-9978-418a-ba08-390d3d30dc70.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 49);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (16, '9eb363ae-cf50-415d-8983-6c714f86e942', 1798225932208, 1, 'commit', 'table', 4, 2, 'farmcoop ü', 'eggs', 5488556013499505747, 's3://lake/stored/warehouse/farm/coop__/eggs-4997aacc-6aee-4f27-9558-f85076ba06bf/metadata/00001-9eb363ae-cf50-415d-8983-6c714f86e942.metadata.json', '9213cd5ab2e96b5227e48148c76b514c09e834d067a701070871cd35f6a08ddc', NULL, 'admin', NULL, NULL, 16);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (17, '2d58b900-8410-4d29-889b-82c4c9cb4621', 1798225932294, 1, 'create', 'table', 5, 1, 'farm', 'borrower', NULL, 's3://lake/stored/warehouse/farm/borrower-86259a21-b877-4f81-9c9b-8c9e696882b6/metadata/00000-2d58b900-8410-4d29-889b-82c4c9cb4621.metadata.json', '2a75f5eb96fa1fc7a4eb87a1b619d1464592a286a4bc5b75566d7e22c431b0e0', NULL, 'admin', NULL, NULL, 17);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (18, '908bca24-c8c5-4cc6-bb6f-369e19bd68c7', 1798225932473, 1, 'commit', 'table', 5, 2, 'farm', 'borrower', 3842918661189623951, 's3://lake/stored/warehouse/farm/borrower-86259a21-b877-4f81-9c9b-8c9e696882b6/metadata/00001-908bca24-c8c5-4cc6-bb6f-369e19bd68c7.metadata.json', '7fc803f506979d9247f716a0367e79fba95a5d2bcfee679160f1b58bc4ee99b4', NULL, 'admin', NULL, NULL, 18);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (19, '34d8eea4-1033-43a0-bb56-a7599216f5b6', 1798225932521, 1, 'create', 'table', 6, 1, 'farm', 'lender', NULL, 's3://lake/stored/warehouse/lent/metadata/00000-34d8eea4-1033-43a0-bb56-a7599216f5b6.metadata.json', 'f60d502d85bf0b21d7398806d21cc2cdfd3c5b2170f2fbf94ca9fd8e38877d30', NULL, 'admin', NULL, NULL, 19);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (20, '643d77a5-7b88-4ceb-b1d3-353c2b41d602', 1798225932574, 1, 'create', 'table', 7, 1, 'farm', 'kept', NULL, 's3://lake/stored/warehouse/farm/kept-3f9d4a7a-128d-4aec-8a4d-e8082c276b78/metadata/00000-643d77a5-7b88-4ceb-b1d3-353c2b41d602.metadata.json', '8212b1e276ff2e8ef4d34cc4b2e63d342045f5e51771a888a176158ba0f1016e', NULL, 'admin', NULL, NULL, 20);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (21, '75f5bc37-9be3-4682-96a1-9d612970f3f5', 1798225932653, 1, 'create', 'view', 8, 1, 'farm', 'brown', NULL, 's3://lake/stored/warehouse/farm/brown-e401d456-df2e-4bb1-b320-f4cb638a0fca/metadata/00000-75f5bc37-9be3-4682-96a1-9d612970f3f5.metadata.json', 'ecab390a9dbd4f5e5bbfac4b6cf07234a0605f6f3ddd0debcb71f66b15980c15', NULL, 'admin', NULL, NULL, 21);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (22, 'f92b8ee8-9297-483e-9f4e-eb608c6a0935', 1798225932706, 1, 'commit', 'view', 8, 2, 'farm', 'brown', NULL, 's3://lake/stored/warehouse/farm/brown-e401d456-df2e-4bb1-b320-f4cb638a0fca/metadata/00001-f92b8ee8-9297-483e-9f4e-eb608c6a0935.metadata.json', 'b1cab56447168c4c03fda2197331a61874f14c63edb5f15bf07e2c524e39008d', NULL, 'admin', NULL, NULL, 22);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (23, 'da4e96d7-eee3-4377-bdf9-c9de7bcd47c9', 1798225932774, 1, 'create', 'function', 9, 1, 'farm', 'dozens', NULL, 's3://lake/stored/warehouse/farm/dozens-ec6f7549b06a5243f43e747f573c3f2f/metadata/00000-da4e96d7-eee3-4377-bdf9-c9de7bcd47c9.metadata.json', '0a62adb61f515ab8c0d7232fdad5aab455ca875d8c8d0fd5b1ed58d4a595a8c0', NULL, 'admin', NULL, NULL, 23);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (24, 'f31640c0-24b9-49c3-a9c3-b7309f6cb420', 1798225932780, 0, 'create', 'warehouse', NULL, NULL, '', 'shed', NULL, NULL, '13da853490ed1ec66f3eb4bcd05ccbda97725dcdf55a46b2f1522208af36ddd4', NULL, 'admin', NULL, '{"name":"shed","location":"file://@FOLDER@/warehouse","trino-catalog":"tools"}', 24);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (25, 'dcba9882-9a27-4a0a-9364-9357a09778a7', 1798225932786, 2, 'create', 'namespace', NULL, NULL, 'tools', NULL, NULL, NULL, '1b13891890b50f9044e3c79e8094fffa69982c93c6c836846454f9e3f5074234', NULL, 'admin', NULL, NULL, 25);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (26, 'b8f13c69-4719-4b51-b793-00d4a8dd8cf6', 1798225932823, 2, 'create', 'table', 10, 1, 'tools', 'rakes', NULL, 'file://@FOLDER@/warehouse/tools/rakes-bd12132d-80fc-493e-9102-6e78a35f038a/metadata/00000-b8f13c69-4719-4b51-b793-00d4a8dd8cf6.metadata.json', '8ef0946b7de72e9acc5fd8640033310f9f71a5bf393f87fa3468d81e927c471c', NULL, 'admin', NULL, NULL, 26);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (27, 'e748ec12-0162-44dd-a33e-e8038b68b246', 1798225932857, 0, 'create', 'principal', NULL, NULL, '', 'ann', NULL, NULL, '0a415d093333cd95fe06123e3eb1bd1855692da3ea6dc6931c96db6a0d4f9100', NULL, 'admin', NULL, '{"name":"ann","roles":["hands"],"client-id":"ann","created-at-ms":1798225932846}', 27);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (28, 'cbcff388-3392-4be5-831c-d4a71fd044a3', 1798225932885, 0, 'create', 'principal', NULL, NULL, '', 'bob', NULL, NULL, '9e6cee71df91c283e957d4d1f8b5224ab7d28039b26def161ae65692b771e394', NULL, 'admin', NULL, '{"name":"bob","roles":[],"client-id":"bob","created-at-ms":1798225932875}', 28);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (29, '24d0affc-2867-4f04-a4cd-ef75fd00fdd1', 1798225932905, 0, 'create', 'principal', NULL, NULL, '', 'cy', NULL, NULL, 'a6a984a4db60fd94893321f7ad100589dbf2a74804a765c364e1ece574531e18', NULL, 'admin', NULL, '{"name":"cy","roles":[],"issuer":"https://id.invalid","subject":"u-17","created-at-ms":1798225932898}', 29);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (30, 'b2b042c0-60bc-4832-a0ee-733180d51abb', 1798225932922, 1, 'create', 'grant', NULL, NULL, 'farmcoop ü', NULL, NULL, NULL, 'b7dc634e8e3217c701d5561ec76307fc3f7aa3d15a3de77bf927bc17c046f8f4', NULL, 'admin', NULL, '{"grant-id":1,"role":"hands","privilege":"read","namespace":["farm","coop ü"]}', 30);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (31, 'cbfe7b67-398d-40e8-a35b-a2a93c12af21', 1798225932928, 1, 'create', 'grant', 2, NULL, 'farm', 'v2', NULL, NULL, 'c6caa379aeb740b6e6d1888c452199efb70405632c4d63ac117cc34c488dfec8', NULL, 'admin', NULL, '{"grant-id":2,"principal":"ann","privilege":"write","namespace":["farm"],"table":"v2"}', 31);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (32, 'c45e3dd1-4941-453d-ad37-ef0624470b33', 1798225932934, 1, 'create', 'grant', 8, NULL, 'farm', 'brown', NULL, NULL, '2b0e2164716704248be072dc414a15bf4978433ea5b9f5af83507a5b4b1ebb16', NULL, 'admin', NULL, '{"grant-id":3,"principal":"bob","privilege":"read","namespace":["farm"],"view":"brown"}', 32);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (33, 'bafb3982-7873-45b8-b04d-dfd85ee5646f', 1798225932947, 1, 'create', 'grant', NULL, NULL, '', NULL, NULL, NULL, '7152937a0f25be63a5660133ac62cf1748ab1394fecd512679432c89e80bebbe', NULL, 'admin', NULL, '{"grant-id":4,"principal":"cy","privilege":"describe"}', 33);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (34, '8f3f6897-9779-45e7-a9a4-79291d72732a', 1798225932999, 1, 'create', 'table', 11, 1, 'farm', 'dropped', NULL, 's3://lake/stored/warehouse/farm/dropped-40bff37c-446c-41a4-9495-8ab2d8b12b9d/metadata/00000-8f3f6897-9779-45e7-a9a4-79291d72732a.metadata.json', '14cd2fac881758bc6328460ec1145bf08bf6e1d46b36646a5d21947983ddd8d6', NULL, 'admin', NULL, NULL, 34);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (35, '22e18fdd-30de-43e9-a38b-e90ff5b5e6e1', 1798225933053, 1, 'create', 'table', 12, 1, 'farm', 'doomed', NULL, 's3://lake/stored/warehouse/farm/doomed-2b1a5bbb-a86d-4e10-aee7-cb04c86ee2a2/metadata/00000-22e18fdd-30de-43e9-a38b-e90ff5b5e6e1.metadata.json', 'ef625e1d8d14c7905de59a6f199e307d48e58f09f0ba9d20bfe4216dad329729', NULL, 'admin', NULL, NULL, 35);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (36, '690883b0-d74d-4541-9099-b6d854f6a5d9', 1798225933178, 1, 'commit', 'table', 11, 2, 'farm', 'dropped', 1726898426133898582, 's3://lake/stored/warehouse/farm/dropped-40bff37c-446c-41a4-9495-8ab2d8b12b9d/metadata/00001-690883b0-d74d-4541-9099-b6d854f6a5d9.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 36);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (37, '61e3fccc-4f09-4d33-a06c-93dadd631632', 1798225933288, 1, 'commit', 'table', 12, 2, 'farm', 'doomed', 7118279938634106237, 's3://lake/stored/warehouse/farm/doomed-2b1a5bbb-a86d-4e10-aee7-cb04c86ee2a2/metadata/00001-61e3fccc-4f09-4d33-a06c-93dadd631632.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 37);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (38, '1825de79-fa71-4108-adc1-7a43e0c7ebc7', 1798225933313, 1, 'drop', 'table', 11, 3, 'farm', 'dropped', NULL, 's3://lake/stored/warehouse/farm/dropped-40bff37c-446c-41a4-9495-8ab2d8b12b9d/metadata/00001-690883b0-d74d-4541-9099-b6d854f6a5d9.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 38);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (39, '29b96cf5-b84b-49eb-a320-f23effa3c9ee', 1798225933328, 1, 'drop', 'table', 12, 3, 'farm', 'doomed', NULL, 's3://lake/stored/warehouse/farm/doomed-2b1a5bbb-a86d-4e10-aee7-cb04c86ee2a2/metadata/00001-61e3fccc-4f09-4d33-a06c-93dadd631632.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, '{"purge-requested":true}', 39);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (40, 'cd7ba0ac-434f-4dde-83a3-4adb1a9f290e', 1798225933358, 1, 'drop', 'table', 6, 2, 'farm', 'lender', NULL, 's3://lake/stored/warehouse/lent/metadata/00000-34d8eea4-1033-43a0-bb56-a7599216f5b6.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, '{"purge-requested":true}', 40);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (41, '0c550f06-d49a-4d9a-ba8b-374cb81d66a1', 1798225933408, 1, 'create', 'view', 13, 1, 'farm', 'white', NULL, 's3://lake/stored/warehouse/farm/white-1c9e859f-0489-435c-bf70-b6c1c4ad3f1a/metadata/00000-0c550f06-d49a-4d9a-ba8b-374cb81d66a1.metadata.json', 'fa9b31b0a1e31cf4208aa76c20478867e2dd31dfad0b6c066dfcb0f9177664cf', NULL, 'admin', NULL, NULL, 41);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (42, '833f5958-63f7-4261-bfd4-e59f6f46a185', 1798225933426, 1, 'drop', 'view', 13, 2, 'farm', 'white', NULL, 's3://lake/stored/warehouse/farm/white-1c9e859f-0489-435c-bf70-b6c1c4ad3f1a/metadata/00000-0c550f06-d49a-4d9a-ba8b-374cb81d66a1.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 42);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (43, '7740713c-7344-44bd-9517-e43d8ba2684b', 1798225933468, 1, 'create', 'table', 14, 1, 'farm', 'ledger', NULL, 's3://lake/stored/warehouse/farm/ledger-df726360-2127-49fb-8a6c-d5e49187bb86/metadata/00000-7740713c-7344-44bd-9517-e43d8ba2684b.metadata.json', '941c85d054c58aa5d9c8ed9d9f1dbdfc16f72abfb4125a308d54a74f7fb15724', NULL, 'admin', NULL, NULL, 43);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (46, '722e298b-c643-4f5f-b42f-dc5a9f740eed', 1798225933535, 1, 'commit', 'table', 14, NULL, 'farm', 'ledger', NULL, 's3://lake/stored/warehouse/farm/ledger-df726360-2127-49fb-8a6c-d5e49187bb86/metadata/00001-722e298b-c643-4f5f-b42f-dc5a9f740eed.txn912eee8e.metadata.json', '6b3e066f73f246b94b8a9ef2aa1c3fa732e7a109c3de30acd476f65059bbe681', NULL, 'admin', '912eee8e-33ca-46c5-9537-55876106e62a', NULL, 44);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (51, '658c2403-0a6e-48a6-9ce9-952c4856835a', 1798225933754, 1, 'create', 'table', 15, 1, 'once', 't', NULL, 's3://lake/stored/warehouse/once/t-0015d4b9-b8c3-4c53-a0a3-f2c4a18a2a4d/metadata/00000-658c2403-0a6e-48a6-9ce9-952c4856835a.metadata.json', '3264e49851fdc02a394348350093e90edf5eea5485e17b719323ed567a81ca27', '7ab651b0-1364-4a1e-9973-c60f1cc56b02', 'admin', NULL, NULL, 46);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (52, 'def717c0-6213-4428-baab-fb96b00aa2b2', 1798225933788, 1, 'create', 'namespace', NULL, NULL, 'later', NULL, NULL, NULL, 'c74ae5234dc3c735016bd25ca8cdf93de365f53965f43fdd6112f2ec4b86a49d', NULL, 'admin', NULL, NULL, 47);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (53, '2fc8d435-0394-4ef1-8b89-48143faa07ac', 1798225934279, 1, 'create', 'table', 16, 1, 'farm', 'expiring', NULL, 's3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/metadata/00000-2fc8d435-0394-4ef1-8b89-48143faa07ac.metadata.json', '0ce4711f281e6e17d6fdb2ac4c49304fe33820fabb0ab4f61b7e34d7873e616f', NULL, 'admin', NULL, NULL, 48);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (55, '2b3ae680-abb4-4127-a94c-e271ebabe174', 1798225934692, 1, 'commit', 'table', 16, 3, 'farm', 'expiring', 2644686684250608797, 's3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/metadata/00002-2b3ae680-abb4-4127-a94c-e271ebabe174.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL, 'admin', NULL, NULL, 50);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (56, '5f866869-fd72-491c-97a9-b04eb2001f6c', 1798225934815, 1, 'commit', 'table', 16, 4, 'farm', 'expiring', 415350990306434295, 's3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/metadata/00003-5f866869-fd72-491c-97a9-b04eb2001f6c.metadata.json', '7b1354aadc6463266d4b4a5efc793c442badddb8decd8fd63986d74685b17c8a', NULL, 'admin', NULL, NULL, 51);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (57, 'a7744e0e-e6b7-473d-99d4-84c4950cb54b', 1798225934997, 1, 'commit', 'table', 16, 5, 'farm', 'expiring', NULL, 's3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/metadata/00004-a7744e0e-e6b7-473d-99d4-84c4950cb54b.metadata.json', '', NULL, 'admin', NULL, NULL, 52);
INSERT INTO public.doomed_files VALUES ('s3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/data/d4243bf8-6c62-4fd1-86ae-36c19847c5d2.parquet/', 1798233135096);
INSERT INTO public.feed VALUES (52, 0);
INSERT INTO public.grants OVERRIDING SYSTEM VALUE VALUES (1, 0, 'hands', 1, 2, 0, 'read');
INSERT INTO public.grants OVERRIDING SYSTEM VALUE VALUES (2, 1, '', 1, 0, 2, 'write');
INSERT INTO public.grants OVERRIDING SYSTEM VALUE VALUES (3, 2, '', 1, 0, 8, 'read');
INSERT INTO public.grants OVERRIDING SYSTEM VALUE VALUES (4, 3, '', 1, 0, 0, 'describe');
INSERT INTO public.idempotency_keys VALUES ('cf6b86d5-b0f1-41a4-aff9-dd88035f80ee', '9101127e9ddaa3502db65a6faeeaf60a1add8b0bd76664f20030002592b00add', 1798227733710, NULL, NULL, '{"namespace":["once"],"properties":{"location":"s3://lake/stored/warehouse/once"}}');
INSERT INTO public.idempotency_keys VALUES ('7ab651b0-1364-4a1e-9973-c60f1cc56b02', '3ef25842145d4624287903ee1e961101cabc60c66b375a261cbd3df4a3b0ff74', 1798227733754, NULL, 15, NULL);
INSERT INTO public.idempotency_keys VALUES ('816dd42c-79a0-4e7f-af74-093ba1e40108', '9c06a73d5fc2b780fbc7b43f8caee9def6d3543f5ca3e400e30372aa9983828f', 1798227733761, 404, NULL, '{"error":{"message":"Namespace does not exist: later","type":"NoSuchNamespaceException","code":404}}');
INSERT INTO public.jobs OVERRIDING SYSTEM VALUE VALUES (1, '69ec5561-3edb-4684-bb94-c09e83157970', 1, 1, 'farm', 'v1', 'check', '{"dry-run":false}', 'admin', 0, 0, 'done', 1, NULL, NULL, 1798225933883, 1798225933885, 1798225934134, 'checking files', 6, 0, NULL, '{"clean":true,"snapshots":2,"manifests":2,"files":2,"problem-count":0,"problems":[]}', NULL);
INSERT INTO public.jobs OVERRIDING SYSTEM VALUE VALUES (3, '91036c7a-d896-431c-bd00-a12cf4d3adbd', 1, 3, 'farm', 'v3', 'check', '{"dry-run":false}', 'admin', 0, 0, 'queued', 0, NULL, 0, 1798225935131, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.jobs OVERRIDING SYSTEM VALUE VALUES (2, '804a06e6-9043-4021-9028-50cd71338245', 1, 16, 'farm', 'expiring', 'expire-snapshots', '{"dry-run":false,"older-than":"0s"}', 'admin', 0, 0, 'running', 1, '86c09057-c140-48be-bd7d-fa85edcc61f4', 1798225936875, 1798225934835, 1798225934864, NULL, 'deleting data files', 2, 2, NULL, NULL, '{"table-uuid":"c0e8e8db-d70b-433e-bc05-bb11d34f0fab","snapshots":[{"sequence-number":1,"snapshot-id":4475491689875134864,"timestamp-ms":1798225934425,"manifest-list":"s3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/metadata/snap-4475491689875134864-1-224a0eaf-88f5-4801-8ac0-2f7e1f5346dc.avro","schema-id":0},{"sequence-number":2,"snapshot-id":2644686684250608797,"parent-snapshot-id":4475491689875134864,"timestamp-ms":1798225934647,"manifest-list":"s3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/metadata/snap-2644686684250608797-1-5dfaf332-61bb-441b-9c6a-c203533f675e.avro","schema-id":0}],"statistics":[],"refs":{}}');
INSERT INTO public.lent_files VALUES ('s3://lake/stored/warehouse/lent/5.parquet/', 5);
INSERT INTO public.memberships VALUES (1, 'hands');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (1, 1, 0, 'farm', 'farm', '1ab5ba4e0e5b782adabc2f110ed2fa0825b43e1b6dc71c42fdbb70d331841c73', 's3://lake/stored/warehouse/farm/', '{"owner":"ann","location":"s3://lake/stored/warehouse/farm"}');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (2, 1, 1, 'coop ü', 'farmcoop ü', '1be8798bb947552d43091edf07df77213e96998c03bb2830bde1faf805354dd6', 's3://lake/stored/warehouse/farm/coop__/', '{"location":"s3://lake/stored/warehouse/farm/coop__"}');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (3, 2, 0, 'tools', 'tools', '9ed902b94a47d2aa929ce9f155c9498e25b0b03dd97fedc32bfa58da57ae6844', 'file://@FOLDER@/warehouse/tools/', '{"location":"file://@FOLDER@/warehouse/tools"}');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (4, 1, 0, 'once', 'once', 'c9f66e25dcfc699d2cc910fcc1ebc38e9ad9f1eea931ade3af6ced7ec1ff3edb', 's3://lake/stored/warehouse/once/', '{"location":"s3://lake/stored/warehouse/once"}');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (5, 1, 0, 'later', 'later', '63a025e4fcca129b6f4a8c8fd0f02f91942e8cd1aac8b7543f2cc75ae401b8c5', 's3://lake/stored/warehouse/later/', '{"location":"s3://lake/stored/warehouse/later"}');
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (16, 1, 1, 0, 'expiring', 'table', 6, 'a7744e0e-e6b7-473d-99d4-84c4950cb54b', 's3://lake/stored/warehouse/farm/expiring-c0e8e8db-d70b-433e-bc05-bb11d34f0fab/metadata/00004-a7744e0e-e6b7-473d-99d4-84c4950cb54b.metadata.json', 1798225934262, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 1798233135096);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (7, 1, 1, 0, 'kept', 'table', 1, '643d77a5-7b88-4ceb-b1d3-353c2b41d602', 's3://lake/stored/warehouse/farm/kept-3f9d4a7a-128d-4aec-8a4d-e8082c276b78/metadata/00000-643d77a5-7b88-4ceb-b1d3-353c2b41d602.metadata.json', 1798225932572, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (11, 1, NULL, 0, 'dropped', 'table', 3, '690883b0-d74d-4541-9099-b6d854f6a5d9', 's3://lake/stored/warehouse/farm/dropped-40bff37c-446c-41a4-9495-8ab2d8b12b9d/metadata/00001-690883b0-d74d-4541-9099-b6d854f6a5d9.metadata.json', 1798225932998, 1798225933312, 'farm', 0, 0, 0, 1, 1, 'admin', 'admin', 1, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (1, 1, 1, 0, 'v1', 'table', 4, 'f30532e3-e254-4b1f-a916-38e93c7d30fa', 's3://lake/stored/warehouse/farm/v1-99450383-71eb-452b-a59b-ca9a0378b829/metadata/00003-f30532e3-e254-4b1f-a916-38e93c7d30fa.metadata.json', 1798225929534, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (8, 1, 1, 0, 'brown', 'view', 2, 'f92b8ee8-9297-483e-9f4e-eb608c6a0935', 's3://lake/stored/warehouse/farm/brown-e401d456-df2e-4bb1-b320-f4cb638a0fca/metadata/00001-f92b8ee8-9297-483e-9f4e-eb608c6a0935.metadata.json', 1798225932651, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (2, 1, 1, 0, 'v2', 'table', 4, '4ab91131-faa2-4ef7-9b86-d5b360033e46', 's3://lake/stored/warehouse/farm/v2-764a0d89-a497-4a41-aefd-f225c8e1ee13/metadata/00003-4ab91131-faa2-4ef7-9b86-d5b360033e46.metadata.json', 1798225929658, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (9, 1, 1, 1, 'dozens', 'function', 1, 'da4e96d7-eee3-4377-bdf9-c9de7bcd47c9', 's3://lake/stored/warehouse/farm/dozens-ec6f7549b06a5243f43e747f573c3f2f/metadata/00000-da4e96d7-eee3-4377-bdf9-c9de7bcd47c9.metadata.json', 1798225932772, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (3, 1, 1, 0, 'v3', 'table', 4, '7752be20-f543-4434-8268-155ad92e940b', 's3://lake/stored/warehouse/farm/v3-fea7439a-220c-4b4e-9868-95f3b746382b/metadata/00003-7752be20-f543-4434-8268-155ad92e940b.metadata.json', 1798225929795, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (10, 2, 3, 0, 'rakes', 'table', 1, 'b8f13c69-4719-4b51-b793-00d4a8dd8cf6', 'file://@FOLDER@/warehouse/tools/rakes-bd12132d-80fc-493e-9102-6e78a35f038a/metadata/00000-b8f13c69-4719-4b51-b793-00d4a8dd8cf6.metadata.json', 1798225932821, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (5, 1, 1, 0, 'borrower', 'table', 2, '908bca24-c8c5-4cc6-bb6f-369e19bd68c7', 's3://lake/stored/warehouse/farm/borrower-86259a21-b877-4f81-9c9b-8c9e696882b6/metadata/00001-908bca24-c8c5-4cc6-bb6f-369e19bd68c7.metadata.json', 1798225932291, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (12, 1, NULL, 0, 'doomed', 'table', 3, '61e3fccc-4f09-4d33-a06c-93dadd631632', 's3://lake/stored/warehouse/farm/doomed-2b1a5bbb-a86d-4e10-aee7-cb04c86ee2a2/metadata/00001-61e3fccc-4f09-4d33-a06c-93dadd631632.metadata.json', 1798225933050, 1798225933326, 'farm', 1, 0, 0, 1, 1, 'admin', 'admin', 1, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (14, 1, 1, 0, 'ledger', 'table', 2, '722e298b-c643-4f5f-b42f-dc5a9f740eed', 's3://lake/stored/warehouse/farm/ledger-df726360-2127-49fb-8a6c-d5e49187bb86/metadata/00001-722e298b-c643-4f5f-b42f-dc5a9f740eed.txn912eee8e.metadata.json', 1798225933467, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 2, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (4, 1, 2, 0, 'eggs', 'table', 2, '9eb363ae-cf50-415d-8983-6c714f86e942', 's3://lake/stored/warehouse/farm/coop__/eggs-4997aacc-6aee-4f27-9558-f85076ba06bf/metadata/00001-9eb363ae-cf50-415d-8983-6c714f86e942.metadata.json', 1798225931396, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 1, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (6, 1, NULL, 0, 'lender', 'table', 2, '34d8eea4-1033-43a0-bb56-a7599216f5b6', 's3://lake/stored/warehouse/lent/metadata/00000-34d8eea4-1033-43a0-bb56-a7599216f5b6.metadata.json', 1798225932512, 1798225933357, 'farm', 1, 0, 0, 1, 1, 'admin', 'admin', 1, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (15, 1, 4, 0, 't', 'table', 1, '658c2403-0a6e-48a6-9ce9-952c4856835a', 's3://lake/stored/warehouse/once/t-0015d4b9-b8c3-4c53-a0a3-f2c4a18a2a4d/metadata/00000-658c2403-0a6e-48a6-9ce9-952c4856835a.metadata.json', 1798225933753, NULL, NULL, 0, 0, 0, 1, NULL, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (13, 1, NULL, 0, 'white', 'view', 2, '0c550f06-d49a-4d9a-ba8b-374cb81d66a1', 's3://lake/stored/warehouse/farm/white-1c9e859f-0489-435c-bf70-b6c1c4ad3f1a/metadata/00000-0c550f06-d49a-4d9a-ba8b-374cb81d66a1.metadata.json', 1798225933404, 1798225933424, 'farm', 0, 0, 0, 1, 1, 'admin', 'admin', 1, 0, 0);
INSERT INTO public.pin_keepers VALUES (14, '1aabf5d0-bdfd-4100-885c-f1a840aadf48', 14);
INSERT INTO public.pin_keepers VALUES (4, '1aabf5d0-bdfd-4100-885c-f1a840aadf48', 4);
INSERT INTO public.pins VALUES ('1aabf5d0-bdfd-4100-885c-f1a840aadf48', 4, 2, '1be8798bb947552d43091edf07df77213e96998c03bb2830bde1faf805354dd6', 'farmcoop ü', 'eggs', '9eb363ae-cf50-415d-8983-6c714f86e942', 's3://lake/stored/warehouse/farm/coop__/eggs-4997aacc-6aee-4f27-9558-f85076ba06bf/metadata/00001-9eb363ae-cf50-415d-8983-6c714f86e942.metadata.json', 1, '9eb363ae-cf50-415d-8983-6c714f86e942', 's3://lake/stored/warehouse/farm/coop__/eggs-4997aacc-6aee-4f27-9558-f85076ba06bf/metadata/00001-9eb363ae-cf50-415d-8983-6c714f86e942.metadata.json');
INSERT INTO public.pins VALUES ('1aabf5d0-bdfd-4100-885c-f1a840aadf48', 14, 1, '1ab5ba4e0e5b782adabc2f110ed2fa0825b43e1b6dc71c42fdbb70d331841c73', 'farm', 'ledger', '722e298b-c643-4f5f-b42f-dc5a9f740eed', 's3://lake/stored/warehouse/farm/ledger-df726360-2127-49fb-8a6c-d5e49187bb86/metadata/00001-722e298b-c643-4f5f-b42f-dc5a9f740eed.txn912eee8e.metadata.json', 2, '5c38828a-2359-479c-a9d7-bbbb192ce2f6', 's3://lake/stored/warehouse/farm/ledger-df726360-2127-49fb-8a6c-d5e49187bb86/metadata/00002-5c38828a-2359-479c-a9d7-bbbb192ce2f6.txn1aabf5d0.metadata.json');
INSERT INTO public.plans VALUES ('ac9b1f46-8df2-42c2-bdb7-7c876137bb00', 2, '764a0d89-a497-4a41-aefd-f225c8e1ee13', '112c57a2-c4d5-40b3-8728-1aa8f8f00411', '{"filter":null,"case-sensitive":null,"min-rows-requested":null,"start-snapshot-id":null,"snapshot-id":8345108651610987191,"schema-id":0,"stats-field-ids":[]}', 1798247533834);
INSERT INTO public.principals OVERRIDING SYSTEM VALUE VALUES (1, 'ann', 'ann', 'e0a0dd736fab7f8db32582290b296b54718ad82057359a3de7ca37c40bf852c4', NULL, NULL, 1798225932846);
INSERT INTO public.principals OVERRIDING SYSTEM VALUE VALUES (2, 'bob', 'bob', '66a516b0c75ffe32386a1831e2de061842db969b70aefecf58ab64f5cdf017dc', NULL, NULL, 1798225932875);
INSERT INTO public.principals OVERRIDING SYSTEM VALUE VALUES (3, 'cy', NULL, NULL, 'https://id.invalid', 'u-17', 1798225932898);
INSERT INTO public.schema_migrations VALUES (1, 1798225928750);
INSERT INTO public.schema_migrations VALUES (2, 1798225928872);
INSERT INTO public.schema_migrations VALUES (3, 1798225928957);
INSERT INTO public.schema_migrations VALUES (4, 1798225928992);
INSERT INTO public.schema_migrations VALUES (5, 1798225928993);
INSERT INTO public.staged_claims VALUES ('s3://lake/stored/warehouse/farm/staged-346d532c-eea4-4ace-bf38-3a57ea3c8138/', 'admin', 1, 'staged', 1798312333810);
INSERT INTO public.tokens VALUES ('aff929285b793a7af6e34f350e85420e43a23b44811490ed9d70da66a411ae9a', NULL, 1798229529208);
INSERT INTO public.tokens VALUES ('a0e35ac35196377bee3d7ea55cb663ebe4c80d64e8b2b97d87ef01a03bb74869', NULL, 1798229529232);
INSERT INTO public.tokens VALUES ('950737c3c20eaaf400db671a26eca5a9b22b0941373f9a88ac653739862e495f', NULL, 1798229529314);
INSERT INTO public.tokens VALUES ('f0e4155225956e83d5a5cf4f17de1b3d65cf3796fd2a6f258f8eb04ebf6bc847', 'e0a0dd736fab7f8db32582290b296b54718ad82057359a3de7ca37c40bf852c4', 1798229532957);
INSERT INTO public.transactions VALUES ('912eee8e-33ca-46c5-9537-55876106e62a', 1, 'admin', 'admin', 'committed', 3600000, 1798225933478, 1798225933535);
INSERT INTO public.transactions VALUES ('1aabf5d0-bdfd-4100-885c-f1a840aadf48', 1, 'admin', 'admin', 'open', 3600000, 1798225933554, 1798229533698);
INSERT INTO public.upkeep VALUES (1, 4, 0, 1798225931275, 1798225931275);
INSERT INTO public.upkeep VALUES (2, 4, 0, 1798225931275, 1798225931275);
INSERT INTO public.upkeep VALUES (3, 4, 0, 1798225931275, 1798225931275);
INSERT INTO public.upkeep VALUES (4, 2, 0, 1798225932339, 1798225932339);
INSERT INTO public.upkeep VALUES (5, 2, 0, 1798225933427, 1798225933427);
INSERT INTO public.upkeep VALUES (7, 1, 2, 1798225933427, 1798225945427);
INSERT INTO public.upkeep VALUES (10, 1, 0, 1798225933427, 1798225933427);
INSERT INTO public.upkeep VALUES (14, 2, 0, 1798225934480, 1798225934480);
INSERT INTO public.upkeep VALUES (15, 1, 0, 1798225934480, 1798225934480);
INSERT INTO public.upkeep VALUES (16, 6, 0, 1798225935617, 1798225935617);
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
CREATE INDEX jobs_by_finish ON public.jobs USING btree (finished_at_ms);
CREATE INDEX jobs_by_object ON public.jobs USING btree (object_id, task, id);
CREATE INDEX jobs_by_turn ON public.jobs USING btree (due_at_ms, is_scheduled, id) WHERE (due_at_ms IS NOT NULL);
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
