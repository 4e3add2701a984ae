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
    idempotency_key text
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
CREATE TABLE public.idempotency_keys (
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    request_hash text NOT NULL,
    expires_at_ms bigint NOT NULL,
    error_status bigint,
    object_id bigint,
    body text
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
    turn_until_ms bigint DEFAULT 0 NOT NULL
);
ALTER TABLE public.objects ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.objects_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.plans (
    plan_id text NOT NULL COLLATE pg_catalog."C",
    object_id bigint NOT NULL,
    table_uuid text NOT NULL,
    secret text NOT NULL,
    request text,
    expires_at_ms bigint NOT NULL
);
CREATE TABLE public.schema_migrations (
    version bigint NOT NULL,
    applied_at_ms bigint
);
CREATE TABLE public.warehouses (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    location text NOT NULL
);
ALTER TABLE public.warehouses ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.warehouses_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.claims VALUES ('file://@FOLDER@/warehouse/farm/coop/eggs-bd1ac4fc-9549-49b7-bf00-3b52dfe4f3e9/', 1, 1798211879504);
INSERT INTO public.claims VALUES ('file://@FOLDER@/warehouse/farm/fleece-b4b3bfa5-e141-4cbc-9e9c-018cf2df2704/', 2, 1798211879530);
INSERT INTO public.claims VALUES ('file://@FOLDER@/warehouse/farm/brown-401bd594-e053-4184-ad73-9cd372b0e12c/', 3, 1798211879543);
INSERT INTO public.claims VALUES ('file://@FOLDER@/warehouse/farm/dozens-ec6f7549b06a5243f43e747f573c3f2f/', 4, 1798211879550);
INSERT INTO public.claims VALUES ('file://@FOLDER@/warehouse/farm/dropped-32962b38-b8b7-4fce-b06b-a58cf78730de/', 5, 1798211879558);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (1, '184c23a4-0c9c-43ef-b2a7-612f214f3447', 1798211879486, 1, 'create', 'namespace', NULL, NULL, 'farm', NULL, NULL, NULL, '02edf982be10b0c503c3672c531de4c3099ef8a1c7dc5aeb96bd827b53b827dc', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (2, '7dd288f6-fca3-4b46-bb29-161a2a14279b', 1798211879493, 1, 'create', 'namespace', NULL, NULL, 'farmcoop', NULL, NULL, NULL, 'ac0a9194fe4c595618526db2fa6ecd0dbb3bbd553bee60d67e0151f0121fdd5c', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (3, '0d349575-a64f-4f9e-a5bf-049d77d8f1f3', 1798211879505, 1, 'create', 'table', 1, 1, 'farmcoop', 'eggs', NULL, 'file://@FOLDER@/warehouse/farm/coop/eggs-bd1ac4fc-9549-49b7-bf00-3b52dfe4f3e9/metadata/00000-0d349575-a64f-4f9e-a5bf-049d77d8f1f3.metadata.json', '9bb1c50b6a264781b486169297ca631bff52f19d0ea2aa5c59e6a8070ef50dc5', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (4, '4d8abc06-de0e-4e7e-8f1b-f3eed67bdd9f', 1798211879514, 1, 'commit', 'table', 1, 2, 'farmcoop', 'eggs', 7, 'file://@FOLDER@/warehouse/farm/coop/eggs-bd1ac4fc-9549-49b7-bf00-3b52dfe4f3e9/metadata/00001-4d8abc06-de0e-4e7e-8f1b-f3eed67bdd9f.metadata.json', 'c0e9dbb50b88b228b0ff347b27b65f5f3364406b37a25b54a959e6c89ddbc4dd', '019b76da-a800-7c3e-9d41-5a0f2b6c8e17');
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (5, '512a9bf9-c4af-44dd-bc51-10399cda9293', 1798211879522, 1, 'commit', 'table', 1, 3, 'farmcoop', 'eggs', 8, 'file://@FOLDER@/warehouse/farm/coop/eggs-bd1ac4fc-9549-49b7-bf00-3b52dfe4f3e9/metadata/00002-512a9bf9-c4af-44dd-bc51-10399cda9293.metadata.json', '6a544262420bfd40fba90a5b50211076cee5775b2a4a2c4ca80146b694b41a9b', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (6, '091907b8-9654-470c-8baf-67e6d87ec348', 1798211879531, 1, 'create', 'table', 2, 1, 'farm', 'fleece', NULL, 'file://@FOLDER@/warehouse/farm/fleece-b4b3bfa5-e141-4cbc-9e9c-018cf2df2704/metadata/00000-091907b8-9654-470c-8baf-67e6d87ec348.metadata.json', '23aa5302bbe50dcccb2f0bfeb7674ce17a33eda00e262b447b7ae8d930edd1f5', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (7, 'e34ecf4b-d9b7-41fd-8231-8650d787b077', 1798211879535, 1, 'rename', 'table', 2, 2, 'farm', 'wool', NULL, 'file://@FOLDER@/warehouse/farm/fleece-b4b3bfa5-e141-4cbc-9e9c-018cf2df2704/metadata/00000-091907b8-9654-470c-8baf-67e6d87ec348.metadata.json', '047012a172f5a66faddaf91f84957b3d8f258637af7a7c157ce6fdbf5ab87705', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (8, '832bf03e-039d-4601-a66a-fbf1950982e5', 1798211879543, 1, 'create', 'view', 3, 1, 'farm', 'brown', NULL, 'file://@FOLDER@/warehouse/farm/brown-401bd594-e053-4184-ad73-9cd372b0e12c/metadata/00000-832bf03e-039d-4601-a66a-fbf1950982e5.metadata.json', '7c1a98509d628f7b437d65c6b88e7f1c8e8ada4b8697645194c2281f01f2a252', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (9, '437b19b0-14e9-4a06-946b-8d1819d6adae', 1798211879551, 1, 'create', 'function', 4, 1, 'farm', 'dozens', NULL, 'file://@FOLDER@/warehouse/farm/dozens-ec6f7549b06a5243f43e747f573c3f2f/metadata/00000-437b19b0-14e9-4a06-946b-8d1819d6adae.metadata.json', '0a62adb61f515ab8c0d7232fdad5aab455ca875d8c8d0fd5b1ed58d4a595a8c0', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (10, 'f2910ad7-d276-40f9-81c4-997b385c0030', 1798211879558, 1, 'create', 'table', 5, 1, 'farm', 'dropped', NULL, 'file://@FOLDER@/warehouse/farm/dropped-32962b38-b8b7-4fce-b06b-a58cf78730de/metadata/00000-f2910ad7-d276-40f9-81c4-997b385c0030.metadata.json', '14cd2fac881758bc6328460ec1145bf08bf6e1d46b36646a5d21947983ddd8d6', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (11, '0fc36285-c82e-4516-ba26-e8007b26d863', 1798211879565, 1, 'create', 'table', 6, 1, 'farm', 'unregistered', NULL, 'file://@FOLDER@/warehouse/farm/unregistered-0b40bb68-a51c-4999-a29e-151692f72f5f/metadata/00000-0fc36285-c82e-4516-ba26-e8007b26d863.metadata.json', '8e8f370113c1146df3cd68e6d3334044a8c045c3f39910b23f6b5e1e3c34c2f3', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (12, 'df197d3c-5f7e-4f7e-9560-4e647d4bceca', 1798211879573, 1, 'drop', 'table', 5, 2, 'farm', 'dropped', NULL, 'file://@FOLDER@/warehouse/farm/dropped-32962b38-b8b7-4fce-b06b-a58cf78730de/metadata/00000-f2910ad7-d276-40f9-81c4-997b385c0030.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL);
INSERT INTO public.commits OVERRIDING SYSTEM VALUE VALUES (13, '1ae925ec-e2d9-4019-a837-d5eb009aa655', 1798211879575, 1, 'unregister', 'table', 6, 2, 'farm', 'unregistered', NULL, 'file://@FOLDER@/warehouse/farm/unregistered-0b40bb68-a51c-4999-a29e-151692f72f5f/metadata/00000-0fc36285-c82e-4516-ba26-e8007b26d863.metadata.json', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', NULL);
INSERT INTO public.idempotency_keys VALUES ('019b76da-a800-7c3e-9d41-5a0f2b6c8e17', '25eeeac170329345ddcf78d3fb3bff3ed3bebce4eb27f0585eab55062f1fd9fc', 1798213679514, NULL, 1, NULL);
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (1, 1, 0, 'farm', 'farm', '1ab5ba4e0e5b782adabc2f110ed2fa0825b43e1b6dc71c42fdbb70d331841c73', 'file://@FOLDER@/warehouse/farm/', '{"owner":"ann","location":"file://@FOLDER@/warehouse/farm"}');
INSERT INTO public.namespaces OVERRIDING SYSTEM VALUE VALUES (2, 1, 1, 'coop', 'farmcoop', 'e293510be2a6b49045f3a41d45fd22cb25c0d313cd39205568c71cca042e3db6', 'file://@FOLDER@/warehouse/farm/coop/', '{"location":"file://@FOLDER@/warehouse/farm/coop"}');
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (1, 1, 2, 0, 'eggs', 'table', 3, '512a9bf9-c4af-44dd-bc51-10399cda9293', 'file://@FOLDER@/warehouse/farm/coop/eggs-bd1ac4fc-9549-49b7-bf00-3b52dfe4f3e9/metadata/00002-512a9bf9-c4af-44dd-bc51-10399cda9293.metadata.json', 1798211879501, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (2, 1, 1, 0, 'wool', 'table', 2, '091907b8-9654-470c-8baf-67e6d87ec348', 'file://@FOLDER@/warehouse/farm/fleece-b4b3bfa5-e141-4cbc-9e9c-018cf2df2704/metadata/00000-091907b8-9654-470c-8baf-67e6d87ec348.metadata.json', 1798211879529, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (3, 1, 1, 0, 'brown', 'view', 1, '832bf03e-039d-4601-a66a-fbf1950982e5', 'file://@FOLDER@/warehouse/farm/brown-401bd594-e053-4184-ad73-9cd372b0e12c/metadata/00000-832bf03e-039d-4601-a66a-fbf1950982e5.metadata.json', 1798211879541, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (4, 1, 1, 1, 'dozens', 'function', 1, '437b19b0-14e9-4a06-946b-8d1819d6adae', 'file://@FOLDER@/warehouse/farm/dozens-ec6f7549b06a5243f43e747f573c3f2f/metadata/00000-437b19b0-14e9-4a06-946b-8d1819d6adae.metadata.json', 1798211879549, NULL, NULL, 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (5, 1, NULL, 0, 'dropped', 'table', 2, 'f2910ad7-d276-40f9-81c4-997b385c0030', 'file://@FOLDER@/warehouse/farm/dropped-32962b38-b8b7-4fce-b06b-a58cf78730de/metadata/00000-f2910ad7-d276-40f9-81c4-997b385c0030.metadata.json', 1798211879557, 1798211879572, 'farm', 0, 0, 0);
INSERT INTO public.objects OVERRIDING SYSTEM VALUE VALUES (6, 1, NULL, 0, 'unregistered', 'table', 2, '0fc36285-c82e-4516-ba26-e8007b26d863', 'file://@FOLDER@/warehouse/farm/unregistered-0b40bb68-a51c-4999-a29e-151692f72f5f/metadata/00000-0fc36285-c82e-4516-ba26-e8007b26d863.metadata.json', 1798211879564, 1798211879575, 'farm', 0, 0, 0);
INSERT INTO public.schema_migrations VALUES (1, 1798211879443);
INSERT INTO public.warehouses OVERRIDING SYSTEM VALUE VALUES (1, 'default', 'file://@FOLDER@/warehouse');
SELECT pg_catalog.setval('public.commits_id_seq', 13, true);
SELECT pg_catalog.setval('public.namespaces_id_seq', 2, true);
SELECT pg_catalog.setval('public.objects_id_seq', 6, true);
SELECT pg_catalog.setval('public.warehouses_id_seq', 1, true);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (location_key, object_id);
ALTER TABLE ONLY public.commits
    ADD CONSTRAINT commits_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.doomed_files
    ADD CONSTRAINT doomed_files_pkey PRIMARY KEY (location_key);
ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (idempotency_key);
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
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_pkey PRIMARY KEY (plan_id);
ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.warehouses
    ADD CONSTRAINT warehouses_name_key UNIQUE (name);
ALTER TABLE ONLY public.warehouses
    ADD CONSTRAINT warehouses_pkey PRIMARY KEY (id);
CREATE INDEX claims_by_object ON public.claims USING btree (object_id);
CREATE INDEX commits_by_commit_id ON public.commits USING btree (commit_id);
CREATE INDEX commits_by_snapshot ON public.commits USING btree (snapshot_id, object_id);
CREATE INDEX doomed_files_by_expiry ON public.doomed_files USING btree (expires_at_ms);
CREATE INDEX idempotency_keys_by_expiry ON public.idempotency_keys USING btree (expires_at_ms);
CREATE INDEX namespaces_by_location ON public.namespaces USING btree (location_key);
CREATE INDEX objects_by_kind ON public.objects USING btree (namespace_id, kind, name);
CREATE INDEX plans_by_expiry ON public.plans USING btree (expires_at_ms);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_object_id_fkey FOREIGN KEY (object_id) REFERENCES public.objects(id);
ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_warehouse_id_fkey FOREIGN KEY (warehouse_id) REFERENCES public.warehouses(id);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_namespace_id_fkey FOREIGN KEY (namespace_id) REFERENCES public.namespaces(id);
ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_warehouse_id_fkey FOREIGN KEY (warehouse_id) REFERENCES public.warehouses(id);
