-- The database of a real `gofer serve` at commit b0cd589 (schema 0001), killed with SIGKILL.
-- With that commit's own harness, scripted model and Gmail stand-in:
--   1. "Tell Ana" made a draft, whose card waits.
--   2. "Set two reminders" began a script, which was killed between its two writes.
-- Dumped by Python's `iterdump`, less its inserts into the virtual table `log_words`, whose
-- shadow tables hold the same. It stands for what people have on disk, so never remake it.
BEGIN TRANSACTION;
CREATE TABLE agents (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	folded_name TEXT NOT NULL, 
	state JSON NOT NULL, 
	about TEXT NOT NULL, 
	used_at DATETIME NOT NULL, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_agents_owner_folded_name UNIQUE (owner, folded_name)
);
INSERT INTO "agents" VALUES(1,'Mail','mail','{}','Do it.','2026-12-25 15:24:00.883433','owner','2026-12-25 15:24:00.883433');
INSERT INTO "agents" VALUES(2,'Clerk','clerk','{}','Set two reminders.','2026-12-25 15:24:05.282156','owner','2026-12-25 15:24:05.282156');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('ef03b3d6-a843-4800-9bc8-e9eba5853b2b','1',1798212234000,1798212234000,'gofer');
CREATE TABLE approvals (
	id TEXT NOT NULL, 
	entry_id INTEGER NOT NULL, 
	tool TEXT NOT NULL, 
	arguments JSON NOT NULL, 
	digest TEXT NOT NULL, 
	details JSON NOT NULL, 
	status TEXT NOT NULL, 
	comment TEXT, 
	expires_at DATETIME, 
	run_id INTEGER, 
	script_id TEXT, 
	call_key TEXT, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_approvals PRIMARY KEY (id)
);
INSERT INTO "approvals" VALUES('4d7a1f41025048b0',5,'mail.send','{"draftId": "4d7a1f41025048b0", "from": "me@example.com", "to": ["ana@example.com"], "cc": [], "bcc": [], "subject": "Late", "body": "Ten minutes.", "attachments": [], "sha256": "053242173e59fda9098e93c5b0aad7122cb000738a2bb8c2399687fb47b0656b"}','f2bda90ba6c9ad6acbba70b587a0d549d0cdf9f77dde64636f2e8417731480a6','{"problem": null, "new_recipients": ["ana@example.com"], "draft": "1~r-17298757148003372", "thread": "19a0000000000002", "marker": "4d7a1f41025048b0"}','waiting',NULL,'2026-12-28 15:24:03.335973',1,NULL,NULL,'owner','2026-12-25 15:24:03.335973');
CREATE TABLE arrivals (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	message_id TEXT NOT NULL, 
	pending JSON, 
	due_at DATETIME, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_arrivals_owner_message_id UNIQUE (owner, message_id)
);
CREATE TABLE calls (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	script_id TEXT NOT NULL, 
	run_id INTEGER, 
	"key" TEXT NOT NULL, 
	tool TEXT NOT NULL, 
	effect TEXT NOT NULL, 
	arguments JSON, 
	status TEXT NOT NULL, 
	result JSON, 
	position INTEGER, 
	finished_at DATETIME, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_calls_owner_script_id_key UNIQUE (owner, script_id, "key")
);
INSERT INTO "calls" VALUES(1,'1.0',1,'df9fbdebdff0e1f258aae7200f84d7f6.1','mail.createDraft','write','{"to": ["ana@example.com"], "subject": "Late", "body": "Ten minutes."}','ok','{"id": "4d7a1f41025048b0", "to": ["ana@example.com"], "cc": [], "subject": "Late", "body": "Ten minutes.", "status": "Not sent. It is waiting on a card in the chat, where the person can send it."}',0,'2026-12-25 15:24:03.466861','owner','2026-12-25 15:24:02.862913');
INSERT INTO "calls" VALUES(2,'2.0',2,'b9d7beebdf3a336421beb20b66622969.1','triggers.create','write','{"payload": "First", "startTime": "2099-01-01"}','ok','{"id": "3acf9b80b439", "kind": "reminder", "payload": "First", "status": "active", "description": "Thu 1 Jan 2099 at 00:00", "recurrenceRule": null, "timezone": "UTC", "nextTimes": ["2099-01-01T00:00:00+00:00"]}',0,'2026-12-25 15:24:06.207180','owner','2026-12-25 15:24:06.207180');
CREATE TABLE channels (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL
);
CREATE TABLE connection_attempts (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	remote_id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_connection_attempts PRIMARY KEY (id)
);
CREATE TABLE connections (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	status TEXT NOT NULL, 
	remote_id TEXT, 
	details JSON NOT NULL, 
	cursor TEXT, 
	due_at DATETIME, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_connections_owner_kind_name UNIQUE (owner, kind, name)
);
INSERT INTO "connections" VALUES(1,'gmail','me@example.com','active','ca_2','{"voice": {"name": "", "signature": "", "samples": []}}',NULL,'2027-01-01 15:23:59.159173','owner','2026-12-25 15:23:58.475300');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE deliveries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	channel_id INTEGER NOT NULL, 
	entry_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	error TEXT, 
	due_at DATETIME, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL
);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	data JSON NOT NULL, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL
);
INSERT INTO "events" VALUES(1,'changed','{"what": "connections"}','owner','2026-12-25 15:23:58.475300');
INSERT INTO "events" VALUES(2,'message','{"id": 1, "role": "user", "kind": "message", "content": "Tell Ana", "timestamp": "2026-12-25T15:23:58.759167+00:00"}','owner','2026-12-25 15:23:58.759167');
INSERT INTO "events" VALUES(3,'changed','{"what": "runs"}','owner','2026-12-25 15:24:00.883433');
INSERT INTO "events" VALUES(4,'changed','{"what": "runs"}','owner','2026-12-25 15:24:01.037679');
INSERT INTO "events" VALUES(5,'message','{"id": 5, "role": "system", "kind": "card", "content": "Draft \u201cLate\u201d to ana@example.com\n\nTen minutes.", "timestamp": "2026-12-25T15:24:03.335973+00:00", "card_id": "4d7a1f41025048b0", "card": {"id": "4d7a1f41025048b0", "tool": "mail.send", "arguments": {"draftId": "4d7a1f41025048b0", "from": "me@example.com", "to": ["ana@example.com"], "cc": [], "bcc": [], "subject": "Late", "body": "Ten minutes.", "attachments": [], "sha256": "053242173e59fda9098e93c5b0aad7122cb000738a2bb8c2399687fb47b0656b"}, "digest": "f2bda90ba6c9ad6acbba70b587a0d549d0cdf9f77dde64636f2e8417731480a6", "status": "waiting", "comment": null, "problem": null, "new_recipients": ["ana@example.com"], "text": null, "expires_at": "2026-12-28T15:24:03.335973+00:00"}}','owner','2026-12-25 15:24:03.335973');
INSERT INTO "events" VALUES(6,'changed','{"what": "approvals"}','owner','2026-12-25 15:24:03.335973');
INSERT INTO "events" VALUES(7,'changed','{"what": "runs"}','owner','2026-12-25 15:24:03.523915');
INSERT INTO "events" VALUES(8,'message','{"id": 9, "role": "assistant", "kind": "reply", "content": "Drafted.", "timestamp": "2026-12-25T15:24:04.137719+00:00", "turn": "8", "runs": [1], "agents": ["Mail"]}','owner','2026-12-25 15:24:04.137719');
INSERT INTO "events" VALUES(9,'message','{"id": 10, "role": "user", "kind": "message", "content": "Set two reminders", "timestamp": "2026-12-25T15:24:04.331868+00:00"}','owner','2026-12-25 15:24:04.331868');
INSERT INTO "events" VALUES(10,'message','{"id": 11, "role": "assistant", "kind": "reply", "content": "On it.", "timestamp": "2026-12-25T15:24:05.282156+00:00", "turn": "10"}','owner','2026-12-25 15:24:05.282156');
INSERT INTO "events" VALUES(11,'changed','{"what": "runs"}','owner','2026-12-25 15:24:05.282156');
INSERT INTO "events" VALUES(12,'changed','{"what": "runs"}','owner','2026-12-25 15:24:05.647252');
INSERT INTO "events" VALUES(13,'changed','{"what": "triggers"}','owner','2026-12-25 15:24:06.207180');
INSERT INTO "events" VALUES(14,'message','{"id": 15, "role": "system", "kind": "note", "content": "Reminder set: First \u00b7 Thu 1 Jan 2099 at 00:00", "timestamp": "2026-12-25T15:24:06.207180+00:00", "trigger": "3acf9b80b439", "undo": "15", "undone": false}','owner','2026-12-25 15:24:06.207180');
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE facts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	text TEXT NOT NULL, 
	source TEXT NOT NULL, 
	entry_id INTEGER, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL
);
CREATE TABLE firings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	trigger_id TEXT NOT NULL, 
	due DATETIME NOT NULL, 
	outcome TEXT NOT NULL, 
	run_id INTEGER, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL
);
CREATE TABLE inbox (
	id INTEGER NOT NULL, 
	turn TEXT, 
	run_id INTEGER, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_inbox PRIMARY KEY (id)
);
CREATE TABLE log (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	agent_id INTEGER, 
	tag TEXT NOT NULL, 
	text TEXT NOT NULL, 
	attributes JSON NOT NULL, 
	"key" TEXT, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_log_owner_key UNIQUE (owner, "key")
);
INSERT INTO "log" VALUES(1,NULL,'user_message','Tell Ana','{}',NULL,'owner','2026-12-25 15:23:58.759167');
INSERT INTO "log" VALUES(2,NULL,'sent_to_agent','Do it.','{"agent": "Mail"}',NULL,'owner','2026-12-25 15:24:00.883433');
INSERT INTO "log" VALUES(3,1,'agent_request','Do it.','{}','run:1','owner','2026-12-25 15:24:01.037679');
INSERT INTO "log" VALUES(4,1,'agent_action','await tools.mail.createDraft({ to: ["ana@example.com"], subject: "Late", body: "Ten minutes." }); finalAnswer("Drafted.")','{}',NULL,'owner','2026-12-25 15:24:02.488237');
INSERT INTO "log" VALUES(5,NULL,'card','Draft “Late” to ana@example.com

Ten minutes.','{"card_id": "4d7a1f41025048b0"}',NULL,'owner','2026-12-25 15:24:03.335973');
INSERT INTO "log" VALUES(6,1,'tool_response','Returned: Drafted.','{}',NULL,'owner','2026-12-25 15:24:03.491057');
INSERT INTO "log" VALUES(7,1,'agent_response','Drafted.','{"status": "done"}',NULL,'owner','2026-12-25 15:24:03.523915');
INSERT INTO "log" VALUES(8,NULL,'agent_message','Drafted.','{"agent": "Mail", "status": "success", "tools_executed": ["mail.createDraft"]}',NULL,'owner','2026-12-25 15:24:03.523915');
INSERT INTO "log" VALUES(9,NULL,'reply','Drafted.','{"turn": "8", "runs": [1], "agents": ["Mail"]}','turn:8','owner','2026-12-25 15:24:04.137719');
INSERT INTO "log" VALUES(10,NULL,'user_message','Set two reminders','{}',NULL,'owner','2026-12-25 15:24:04.331868');
INSERT INTO "log" VALUES(11,NULL,'reply','On it.','{"turn": "10"}','turn:10','owner','2026-12-25 15:24:05.282156');
INSERT INTO "log" VALUES(12,NULL,'sent_to_agent','Set two reminders.','{"agent": "Clerk"}',NULL,'owner','2026-12-25 15:24:05.282156');
INSERT INTO "log" VALUES(13,2,'agent_request','Set two reminders.','{}','run:2','owner','2026-12-25 15:24:05.647252');
INSERT INTO "log" VALUES(14,2,'agent_action','const set = (payload: string) => tools.triggers.create({ payload, startTime: "2099-01-01" }); await set("First"); await new Promise((done) => setTimeout(done, 1500)); await set("Second"); finalAnswer("Both set.")','{}',NULL,'owner','2026-12-25 15:24:06.035525');
INSERT INTO "log" VALUES(15,NULL,'note','Reminder set: First · Thu 1 Jan 2099 at 00:00','{"trigger": "3acf9b80b439"}',NULL,'owner','2026-12-25 15:24:06.207180');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_master(type,name,tbl_name,rootpage,sql)VALUES('table','log_words','log_words',0,'CREATE VIRTUAL TABLE log_words USING fts5(size UNINDEXED, fingerprint UNINDEXED, words, tokenize=''porter ascii'', columnsize=0)');
CREATE TABLE 'log_words_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO "log_words_config" VALUES('version',4);
CREATE TABLE 'log_words_content'(id INTEGER PRIMARY KEY, c0, c1, c2);
INSERT INTO "log_words_content" VALUES(7471598491932819457,2,67698405517161686,'tell ana');
INSERT INTO "log_words_content" VALUES(7471598491932819458,2,54927285476858847,'do it');
INSERT INTO "log_words_content" VALUES(7471598491932819459,2,54927285476858847,'do it');
INSERT INTO "log_words_content" VALUES(7471598491932819460,15,5543930804674080,'await tools mail createdraft to ana example com subject late body ten minutes finalanswer drafted');
INSERT INTO "log_words_content" VALUES(7471598491932819461,8,65121795169325980,'draft late to ana example com ten minutes');
INSERT INTO "log_words_content" VALUES(7471598491932819462,2,17524409188468584,'returned drafted');
INSERT INTO "log_words_content" VALUES(7471598491932819463,1,55330068956486231,'drafted');
INSERT INTO "log_words_content" VALUES(7471598491932819464,1,55330068956486231,'drafted');
INSERT INTO "log_words_content" VALUES(7471598491932819465,1,55330068956486231,'drafted');
INSERT INTO "log_words_content" VALUES(7471598491932819466,3,56084746921320632,'set two reminders');
INSERT INTO "log_words_content" VALUES(7471598491932819467,2,12795137990515937,'on it');
INSERT INTO "log_words_content" VALUES(7471598491932819468,3,56084746921320632,'set two reminders');
INSERT INTO "log_words_content" VALUES(7471598491932819469,3,56084746921320632,'set two reminders');
INSERT INTO "log_words_content" VALUES(7471598491932819470,28,67583763116933652,'const set payload string tools triggers create payload starttime 2099 01 01 await set first await new promise done settimeout done 1500 await set second finalanswer both set');
INSERT INTO "log_words_content" VALUES(7471598491932819471,10,43376637592713779,'reminder set first thu 1 jan 2099 at 00 00');
CREATE TABLE 'log_words_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO "log_words_data" VALUES(1,X'0F000053');
INSERT INTO "log_words_data" VALUES(10,X'00000000010F0F000F0101010201010301010401010501010601010701010801010901010A01010B01010C01010D01010E01010F0101');
INSERT INTO "log_words_data" VALUES(137438953473,X'000000290430616E61B3EC8EB3F08080800106010203010474656C6CB3EC8EB3F080808001060102020412');
INSERT INTO "log_words_data" VALUES(274877906945,X'000000260330646FB3EC8EB3F0808080020601020201026974B3EC8EB3F080808002060102030411');
INSERT INTO "log_words_data" VALUES(412316860417,X'000000260330646FB3EC8EB3F0808080030601020201026974B3EC8EB3F080808003060102030411');
INSERT INTO "log_words_data" VALUES(549755813889,X'0000012A0430616E61B3EC8EB3F08080800406010207020477616974B3EC8EB3F080808004060102020104626F6469B3EC8EB3F0808080040601020C0103636F6DB3EC8EB3F08080800406010209020A72656174656472616674B3EC8EB3F0808080040601020501056472616674B3EC8EB3F0808080040601021001066578616D706CB3EC8EB3F08080800406010208010966696E616C616E7377B3EC8EB3F0808080040601020F01046C617465B3EC8EB3F0808080040601020B01046D61696CB3EC8EB3F080808004060102040204696E7574B3EC8EB3F0808080040601020E01077375626A656374B3EC8EB3F0808080040601020A010374656EB3EC8EB3F0808080040601020D02016FB3EC8EB3F0808080040601020603026F6CB3EC8EB3F08080800406010203041213131219141518131313161210');
INSERT INTO "log_words_data" VALUES(687194767361,X'0000009A0430616E61B3EC8EB3F080808005060102050103636F6DB3EC8EB3F0808080050601020701056472616674B3EC8EB3F0808080050601020201066578616D706CB3EC8EB3F0808080050601020601046C617465B3EC8EB3F0808080050601020301056D696E7574B3EC8EB3F08080800506010209010374656EB3EC8EB3F0808080050601020802016FB3EC8EB3F080808005060102040412121415131412');
INSERT INTO "log_words_data" VALUES(824633720833,X'0000002D06306472616674B3EC8EB3F08080800606010203010672657475726EB3EC8EB3F080808006060102020414');
INSERT INTO "log_words_data" VALUES(962072674305,X'0000001806306472616674B3EC8EB3F0808080070601020204');
INSERT INTO "log_words_data" VALUES(1099511627777,X'0000001806306472616674B3EC8EB3F0808080080601020204');
INSERT INTO "log_words_data" VALUES(1236950581249,X'0000001806306472616674B3EC8EB3F0808080090601020204');
INSERT INTO "log_words_data" VALUES(1374389534721,X'0000003D073072656D696E64B3EC8EB3F08080800A060102040103736574B3EC8EB3F08080800A06010202010374776FB3EC8EB3F08080800A06010203041512');
INSERT INTO "log_words_data" VALUES(1511828488193,X'0000002603306974B3EC8EB3F08080800B0601020301026F6EB3EC8EB3F08080800B060102020411');
INSERT INTO "log_words_data" VALUES(1649267441665,X'0000003D073072656D696E64B3EC8EB3F08080800C060102040103736574B3EC8EB3F08080800C06010202010374776FB3EC8EB3F08080800C06010203041512');
INSERT INTO "log_words_data" VALUES(1786706395137,X'0000003D073072656D696E64B3EC8EB3F08080800D060102040103736574B3EC8EB3F08080800D06010202010374776FB3EC8EB3F08080800D06010203041512');
INSERT INTO "log_words_data" VALUES(1924145348609,X'0000019603303031B3EC8EB3F08080800E0801020C03010431353030B3EC8EB3F08080800E06010217010432303939B3EC8EB3F08080800E0601020B01056177616974B3EC8EB3F08080800E0A01020E05090104626F7468B3EC8EB3F08080800E0601021C0105636F6E7374B3EC8EB3F08080800E06010202020472656174B3EC8EB3F08080800E060102080104646F6E65B3EC8EB3F08080800E0801021404010966696E616C616E7377B3EC8EB3F08080800E0601021B0303727374B3EC8EB3F08080800E0601021001036E6577B3EC8EB3F08080800E0601021201077061796C6F6164B3EC8EB3F08080800E08010204070205726F6D6973B3EC8EB3F08080800E0601021301067365636F6E64B3EC8EB3F08080800E0601021A030174B3EC8EB3F08080800E0C0102030E0C06040774696D656F7574B3EC8EB3F08080800E0601021502077461727474696DB3EC8EB3F08080800E0601020A030472696E67B3EC8EB3F08080800E060102050104746F6F6CB3EC8EB3F08080800E060102060206726967676572B3EC8EB3F08080800E060102070412131316131413141812121714151316161313');
INSERT INTO "log_words_data" VALUES(2061584302081,X'000000A903303030B3EC8EB3F08080800F0801020A03010131B3EC8EB3F08080800F06010206010432303939B3EC8EB3F08080800F0601020801026174B3EC8EB3F08080800F0601020901056669727374B3EC8EB3F08080800F0601020401036A616EB3EC8EB3F08080800F06010207010672656D696E64B3EC8EB3F08080800F060102020103736574B3EC8EB3F08080800F060102030103746875B3EC8EB3F08080800F06010205041210131114121512');
CREATE TABLE 'log_words_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO "log_words_idx" VALUES(1,X'',2);
INSERT INTO "log_words_idx" VALUES(2,X'',2);
INSERT INTO "log_words_idx" VALUES(3,X'',2);
INSERT INTO "log_words_idx" VALUES(4,X'',2);
INSERT INTO "log_words_idx" VALUES(5,X'',2);
INSERT INTO "log_words_idx" VALUES(6,X'',2);
INSERT INTO "log_words_idx" VALUES(7,X'',2);
INSERT INTO "log_words_idx" VALUES(8,X'',2);
INSERT INTO "log_words_idx" VALUES(9,X'',2);
INSERT INTO "log_words_idx" VALUES(10,X'',2);
INSERT INTO "log_words_idx" VALUES(11,X'',2);
INSERT INTO "log_words_idx" VALUES(12,X'',2);
INSERT INTO "log_words_idx" VALUES(13,X'',2);
INSERT INTO "log_words_idx" VALUES(14,X'',2);
INSERT INTO "log_words_idx" VALUES(15,X'',2);
CREATE TABLE model_calls (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	turn TEXT, 
	run_id INTEGER, 
	agent_id INTEGER, 
	trigger_id TEXT, 
	chore TEXT, 
	model TEXT NOT NULL, 
	input_tokens INTEGER NOT NULL, 
	cached_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	cost FLOAT, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL
);
INSERT INTO "model_calls" VALUES(1,'1',NULL,NULL,NULL,NULL,'~anthropic/claude-sonnet-latest',100,0,10,0.001,'owner','2026-12-25 15:24:00.802831');
INSERT INTO "model_calls" VALUES(2,NULL,1,1,NULL,NULL,'~anthropic/claude-sonnet-latest',100,0,10,0.001,'owner','2026-12-25 15:24:02.387160');
INSERT INTO "model_calls" VALUES(3,'8',NULL,NULL,NULL,NULL,'~anthropic/claude-sonnet-latest',100,0,10,0.001,'owner','2026-12-25 15:24:04.099668');
INSERT INTO "model_calls" VALUES(4,'10',NULL,NULL,NULL,NULL,'~anthropic/claude-sonnet-latest',100,0,10,0.001,'owner','2026-12-25 15:24:05.217703');
INSERT INTO "model_calls" VALUES(5,NULL,2,2,NULL,NULL,'~anthropic/claude-sonnet-latest',100,0,10,0.001,'owner','2026-12-25 15:24:05.933739');
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('owner:turn:1',1,'model','{"value":{"role":"assistant","content":"","tool_calls":[{"id":"call_0","type":"function","function":{"name":"send_message_to_agent","arguments":"{\"agent_name\": \"Mail\", \"instructions\": \"Do it.\"}"}}]}}',NULL,NULL,1798212240266,1798212240855,'portable_json','gofer',1798212240000);
INSERT INTO "operation_outputs" VALUES('owner:run:1',1,'model','{"value":{"role":"assistant","content":"","tool_calls":[{"id":"call_0","type":"function","function":{"name":"run_typescript","arguments":"{\"code\": \"await tools.mail.createDraft({ to: [\\\"ana@example.com\\\"], subject: \\\"Late\\\", body: \\\"Ten minutes.\\\" }); finalAnswer(\\\"Drafted.\\\")\"}"}}]}}',NULL,NULL,1798212242106,1798212242427,'portable_json','gofer',1798212242000);
INSERT INTO "operation_outputs" VALUES('owner:turn:8',1,'model','{"value":{"role":"assistant","content":"Drafted."}}',NULL,NULL,1798212244000,1798212244119,'portable_json','gofer',1798212244000);
INSERT INTO "operation_outputs" VALUES('owner:turn:10',1,'model','{"value":{"role":"assistant","content":"On it.","tool_calls":[{"id":"call_0","type":"function","function":{"name":"send_message_to_agent","arguments":"{\"agent_name\": \"Clerk\", \"instructions\": \"Set two reminders.\"}"}}]}}',NULL,NULL,1798212245107,1798212245251,'portable_json','gofer',1798212245000);
INSERT INTO "operation_outputs" VALUES('owner:run:2',1,'model','{"value":{"role":"assistant","content":"","tool_calls":[{"id":"call_0","type":"function","function":{"name":"run_typescript","arguments":"{\"code\": \"const set = (payload: string) => tools.triggers.create({ payload, startTime: \\\"2099-01-01\\\" }); await set(\\\"First\\\"); await new Promise((done) => setTimeout(done, 1500)); await set(\\\"Second\\\"); finalAnswer(\\\"Both set.\\\")\"}"}}]}}',NULL,NULL,1798212245721,1798212245967,'portable_json','gofer',1798212245000);
CREATE TABLE preferences (
	name TEXT NOT NULL, 
	value JSON, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_preferences PRIMARY KEY (owner, name)
);
INSERT INTO "preferences" VALUES('composio_user','"gofer-5743120556c0"','owner','2026-12-25 15:23:55.953808');
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('E911DAB09DDF9BBD900BF2B04F7E3479','chat',NULL,64,NULL,NULL,1,1,1.0,1798212234000,1798212234562,'gofer',1,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('1EA012ED165BC1A47912C06F860455CB','work',NULL,32,NULL,NULL,1,1,1.0,1798212234000,1798212234671,'gofer',1,NULL,NULL,NULL);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	agent_id INTEGER NOT NULL, 
	batch TEXT NOT NULL, 
	chain TEXT NOT NULL, 
	instructions TEXT NOT NULL, 
	status TEXT NOT NULL, 
	trigger_id TEXT, 
	code TEXT, 
	generation INTEGER NOT NULL, 
	reported_by TEXT, 
	workflow TEXT, 
	stop_requested BOOLEAN NOT NULL, 
	transcript JSON, 
	decided TEXT, 
	response TEXT, 
	delivered BOOLEAN NOT NULL, 
	started_at DATETIME, 
	finished_at DATETIME, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL
);
INSERT INTO "runs" VALUES(1,1,'1','1','Do it.','done',NULL,NULL,0,'8','1',0,NULL,NULL,'Drafted.',1,'2026-12-25 15:24:01.037679','2026-12-25 15:24:03.523915','owner','2026-12-25 15:24:00.883433');
INSERT INTO "runs" VALUES(2,2,'10','10','Set two reminders.','running',NULL,NULL,0,NULL,'2',0,NULL,NULL,NULL,0,'2026-12-25 15:24:05.647252',NULL,'owner','2026-12-25 15:24:05.282156');
CREATE TABLE scripts (
	id TEXT NOT NULL, 
	run_id INTEGER, 
	agent_id INTEGER, 
	code TEXT NOT NULL, 
	state JSON NOT NULL, 
	seed BIGINT NOT NULL, 
	timezone TEXT NOT NULL, 
	result JSON, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_scripts PRIMARY KEY (id)
);
INSERT INTO "scripts" VALUES('1.0',1,1,'await tools.mail.createDraft({ to: ["ana@example.com"], subject: "Late", body: "Ten minutes." }); finalAnswer("Drafted.")','{}',80276255823561,'UTC','{"success": true, "output": "Drafted.", "variables": {}, "stdout": "", "stderr": "", "error": null, "exit_code": 0, "duration_ms": 888, "is_final_answer": true, "suspended": null}','owner','2026-12-25 15:24:02.488237');
INSERT INTO "scripts" VALUES('2.0',2,2,'const set = (payload: string) => tools.triggers.create({ payload, startTime: "2099-01-01" }); await set("First"); await new Promise((done) => setTimeout(done, 1500)); await set("Second"); finalAnswer("Both set.")','{}',2582152171607261,'UTC',NULL,'owner','2026-12-25 15:24:06.035525');
CREATE TABLE secrets (
	name TEXT NOT NULL, 
	ciphertext TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_secrets PRIMARY KEY (owner, name)
);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE summaries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	agent_id INTEGER, 
	text TEXT NOT NULL, 
	through INTEGER NOT NULL, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL
);
CREATE TABLE triggers (
	id TEXT NOT NULL, 
	agent_id INTEGER, 
	kind TEXT NOT NULL, 
	payload TEXT NOT NULL, 
	title TEXT, 
	start TEXT, 
	rule TEXT, 
	timezone TEXT NOT NULL, 
	pinned BOOLEAN NOT NULL, 
	if_missed TEXT NOT NULL, 
	when_mail TEXT, 
	once BOOLEAN NOT NULL, 
	unless_mail TEXT, 
	uid TEXT, 
	imported JSON, 
	generation INTEGER NOT NULL, 
	failures INTEGER NOT NULL, 
	last_due DATETIME, 
	then_at DATETIME, 
	advanced_at DATETIME, 
	status TEXT NOT NULL, 
	next_trigger DATETIME, 
	revision TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_triggers PRIMARY KEY (id)
);
INSERT INTO "triggers" VALUES('3acf9b80b439',2,'reminder','First',NULL,'2099-01-01T00:00',NULL,'UTC',0,'once',NULL,0,NULL,NULL,NULL,0,0,NULL,NULL,NULL,'active','2099-01-01 00:00:00.000000','319023bcba74','owner','2026-12-25 15:24:06.207180');
CREATE TABLE undos (
	id INTEGER NOT NULL, 
	tool TEXT NOT NULL, 
	arguments JSON NOT NULL, 
	used BOOLEAN NOT NULL, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_undos PRIMARY KEY (id)
);
INSERT INTO "undos" VALUES(15,'triggers.restore','{"id": "3acf9b80b439", "revision": "319023bcba74", "before": null}',0,'owner','2026-12-25 15:24:06.207180');
CREATE TABLE vectors (
	id INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	owner TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_vectors PRIMARY KEY (id)
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('owner:turn:1','{"namedArgs":{},"positionalArgs":["owner","1",null]}',1798212238000);
INSERT INTO "workflow_input" VALUES('owner:learn:1.2026-12-25T15:23:59.159173+00:00','{"namedArgs":{},"positionalArgs":["owner","1.2026-12-25T15:23:59.159173+00:00",1]}',1798212239000);
INSERT INTO "workflow_input" VALUES('owner:run:1','{"namedArgs":{},"positionalArgs":["owner","1",1]}',1798212240000);
INSERT INTO "workflow_input" VALUES('owner:turn:8','{"namedArgs":{},"positionalArgs":["owner","8",null]}',1798212243000);
INSERT INTO "workflow_input" VALUES('owner:turn:10','{"namedArgs":{},"positionalArgs":["owner","10",null]}',1798212244000);
INSERT INTO "workflow_input" VALUES('owner:run:2','{"namedArgs":{},"positionalArgs":["owner","2",2]}',1798212245000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('owner:learn:1.2026-12-25T15:23:59.159173+00:00','null',NULL,1798212240000);
INSERT INTO "workflow_output" VALUES('owner:turn:1','null',NULL,1798212240000);
INSERT INTO "workflow_output" VALUES('owner:run:1','null',NULL,1798212243000);
INSERT INTO "workflow_output" VALUES('owner:turn:8','null',NULL,1798212244000);
INSERT INTO "workflow_output" VALUES('owner:turn:10','null',NULL,1798212245000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('owner:turn:1','SUCCESS','turn',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798212238000,1798212240000,'1',NULL,NULL,NULL,1,'chat',NULL,NULL,NULL,1798212239000,NULL,0,'owner:turn:',NULL,NULL,NULL,'portable_json',NULL,0,0,1798212240000,'null',NULL,NULL,0,'gofer','60377e87-2f6f-4a18-98ad-1980c84e1b8d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('owner:learn:1.2026-12-25T15:23:59.159173+00:00','SUCCESS','learn',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798212239000,1798212240000,'1',NULL,NULL,NULL,1,'work',NULL,NULL,NULL,1798212240000,NULL,0,'owner:learn:1',NULL,NULL,NULL,'portable_json',NULL,0,0,1798212240000,'null',NULL,NULL,0,'gofer','525d1b25-cbeb-41bf-a2a5-fc8c384c67f6',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('owner:run:1','SUCCESS','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798212240000,1798212243000,'1',NULL,NULL,NULL,1,'work',NULL,NULL,NULL,1798212241000,NULL,0,'owner:run:1',NULL,NULL,NULL,'portable_json',NULL,0,0,1798212243000,'null',NULL,NULL,0,'gofer','085640a1-f011-4df4-abf1-aa979b23dc94',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('owner:turn:8','SUCCESS','turn',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798212243000,1798212244000,'1',NULL,NULL,NULL,1,'chat',NULL,NULL,NULL,1798212243000,NULL,0,'owner:turn:',NULL,NULL,NULL,'portable_json',NULL,0,0,1798212244000,'null',NULL,NULL,0,'gofer','e36b6562-96ef-46c0-b323-bdd7373ae878',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('owner:turn:10','SUCCESS','turn',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798212244000,1798212245000,'1',NULL,NULL,NULL,1,'chat',NULL,NULL,NULL,1798212244000,NULL,0,'owner:turn:',NULL,NULL,NULL,'portable_json',NULL,0,0,1798212245000,'null',NULL,NULL,0,'gofer','edaab369-5bbc-4c77-a009-f50bd4dbc39a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('owner:run:2','PENDING','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798212245000,1798212245000,'1',NULL,NULL,NULL,1,'work',NULL,NULL,NULL,1798212245000,NULL,0,'owner:run:2',NULL,'220cbea6-14a1-49b7-bee1-7e666749b7ef',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'gofer','d324577d-e30f-4062-81af-b6b0a5293b17',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_agents_owner_used_at ON agents (owner, used_at);
CREATE INDEX ix_approvals_expires_at ON approvals (expires_at);
CREATE INDEX ix_approvals_owner_run_id ON approvals (owner, run_id);
CREATE INDEX ix_approvals_owner_script_id ON approvals (owner, script_id);
CREATE INDEX ix_approvals_owner_status ON approvals (owner, status);
CREATE INDEX ix_arrivals_due_at ON arrivals (due_at);
CREATE INDEX ix_arrivals_owner_created_at ON arrivals (owner, created_at);
CREATE INDEX ix_calls_owner_run_id ON calls (owner, run_id);
CREATE INDEX ix_connections_due_at ON connections (due_at);
CREATE INDEX ix_deliveries_due_at ON deliveries (due_at);
CREATE INDEX ix_deliveries_owner_channel_id_id ON deliveries (owner, channel_id, id);
CREATE INDEX ix_events_owner_id ON events (owner, id);
CREATE INDEX ix_firings_owner_trigger_id_id ON firings (owner, trigger_id, id);
CREATE INDEX ix_log_owner_agent_id_id ON log (owner, agent_id, id);
CREATE INDEX ix_log_owner_created_at ON log (owner, created_at);
CREATE INDEX ix_model_calls_owner_created_at ON model_calls (owner, created_at);
CREATE INDEX ix_model_calls_owner_run_id ON model_calls (owner, run_id);
CREATE INDEX ix_model_calls_owner_turn ON model_calls (owner, turn);
CREATE INDEX ix_runs_owner_batch ON runs (owner, batch);
CREATE INDEX ix_runs_owner_chain ON runs (owner, chain);
CREATE INDEX ix_runs_owner_status_agent_id ON runs (owner, status, agent_id);
CREATE INDEX ix_runs_owner_trigger_id_status ON runs (owner, trigger_id, status);
CREATE INDEX ix_runs_owner_workflow ON runs (owner, workflow);
CREATE INDEX ix_scripts_owner_run_id ON scripts (owner, run_id);
CREATE INDEX ix_summaries_owner_agent_id ON summaries (owner, agent_id);
CREATE INDEX ix_triggers_next_trigger ON triggers (next_trigger);
CREATE INDEX ix_triggers_owner_next_trigger ON triggers (owner, next_trigger);
CREATE INDEX ix_triggers_owner_status ON triggers (owner, status);
CREATE INDEX ix_triggers_owner_uid ON triggers (owner, uid);
CREATE INDEX ix_triggers_owner_when_mail ON triggers (owner, when_mail);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
PRAGMA writable_schema=OFF;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('connections',1);
INSERT INTO "sqlite_sequence" VALUES('events',14);
INSERT INTO "sqlite_sequence" VALUES('log',15);
INSERT INTO "sqlite_sequence" VALUES('model_calls',5);
INSERT INTO "sqlite_sequence" VALUES('agents',2);
INSERT INTO "sqlite_sequence" VALUES('runs',2);
INSERT INTO "sqlite_sequence" VALUES('calls',2);
COMMIT;
