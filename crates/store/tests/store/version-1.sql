PRAGMA application_id = 1297306706;
PRAGMA user_version = 1;
PRAGMA foreign_keys = OFF;
BEGIN TRANSACTION;
CREATE TABLE agent_pauses (
    agent TEXT PRIMARY KEY,
    pause TEXT NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO "agent_pauses" VALUES('scripted','{"agent":"scripted","failure":{"kind":"usage_limit","detail":"try later","resets_at":9223372036854775807},"project":1,"role":"executor","until":9223372036854775807,"failed_probes":0}');
CREATE TABLE approvals (
    id       INTEGER PRIMARY KEY,
    task     INTEGER NOT NULL REFERENCES tasks,
    approval TEXT NOT NULL
) STRICT;
INSERT INTO "approvals" VALUES(1,1,'{"at":1799103611000,"subject":"exec","decision":"approve","by":"person","commit":"0000000000000000000000000000000000000003","reason":null}');
INSERT INTO "approvals" VALUES(2,2,'{"at":1799103624000,"subject":"exec","decision":"reject","by":"person","commit":"0000000000000000000000000000000000000014","reason":"handle empty input"}');
INSERT INTO "approvals" VALUES(3,2,'{"at":1799103633000,"subject":"exec","decision":"approve","by":"person","commit":"0000000000000000000000000000000000000022","reason":null}');
CREATE TABLE attempts (
    task    INTEGER NOT NULL REFERENCES tasks,
    number  INTEGER NOT NULL,
    attempt TEXT NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;
INSERT INTO "attempts" VALUES(1,1,'{"number":1,"at":1799103605000,"commit":"0000000000000000000000000000000000000003","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","base_tree":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","stat":{"files":1,"added":2,"removed":0},"report":"Done.","gates":[{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1},{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}],"flags":[],"reviews":[{"step":"code-review","run":5,"verdict":"approve","summary":"Fine.","findings":[]},{"step":"security-review","run":6,"verdict":"approve","summary":"Fine.","findings":[]}],"no_verdicts":[],"approved_by":"person"}');
INSERT INTO "attempts" VALUES(2,1,'{"number":1,"at":1799103618000,"commit":"0000000000000000000000000000000000000014","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","base_tree":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","stat":{"files":1,"added":2,"removed":0},"report":"Done.","gates":[{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1},{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}],"flags":[],"reviews":[{"step":"code-review","run":16,"verdict":"approve","summary":"Fine.","findings":[]},{"step":"security-review","run":17,"verdict":"approve","summary":"Fine.","findings":[]}],"no_verdicts":[],"approved_by":null}');
INSERT INTO "attempts" VALUES(2,2,'{"number":2,"at":1799103627000,"commit":"0000000000000000000000000000000000000022","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","base_tree":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","stat":{"files":1,"added":2,"removed":0},"report":"Done.","gates":[{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1},{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}],"flags":[],"reviews":[{"step":"code-review","run":24,"verdict":"approve","summary":"Fine.","findings":[]},{"step":"security-review","run":25,"verdict":"approve","summary":"Fine.","findings":[]}],"no_verdicts":[],"approved_by":"person"}');
INSERT INTO "attempts" VALUES(3,1,'{"number":1,"at":1799103640000,"commit":"0000000000000000000000000000000000000033","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","base_tree":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","stat":{"files":1,"added":2,"removed":0},"report":"Done.","gates":[{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1},{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}],"flags":[],"reviews":[{"step":"code-review","run":35,"verdict":"approve","summary":"Fine.","findings":[]},{"step":"security-review","run":36,"verdict":"approve","summary":"Fine.","findings":[]}],"no_verdicts":[],"approved_by":null}');
CREATE TABLE bodies (
    task INTEGER PRIMARY KEY REFERENCES tasks,
    body TEXT NOT NULL
) STRICT;
INSERT INTO "bodies" VALUES(1,'Please land at once.');
INSERT INTO "bodies" VALUES(2,'Please land after a rejection.');
INSERT INTO "bodies" VALUES(3,'Please await approval.');
INSERT INTO "bodies" VALUES(4,'Please meet a limit.');
INSERT INTO "bodies" VALUES(5,'Please be cancelled.');
CREATE TABLE counters (effects_started INTEGER NOT NULL) STRICT;
INSERT INTO "counters" VALUES(41);
CREATE TABLE effects (
    id     INTEGER PRIMARY KEY,
    effect TEXT NOT NULL
) STRICT;
INSERT INTO "effects" VALUES(41,'{"id":41,"project":1,"task":null,"started_at":1799103651000,"stopping":false,"work":{"remove":{"slot":2}}}');
CREATE TABLE events (
    id      INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects,
    task    INTEGER REFERENCES tasks,
    event   TEXT NOT NULL
) STRICT;
INSERT INTO "events" VALUES(1,1,NULL,'{"at":1799103601000,"project":1,"task":null,"type":"project_changed","paused":false}');
INSERT INTO "events" VALUES(2,1,1,'{"at":1799103602000,"project":1,"task":1,"type":"task_added","title":"land at once"}');
INSERT INTO "events" VALUES(3,1,1,'{"at":1799103602000,"project":1,"task":1,"type":"status_changed","from":"init","to":"ready","reason":null}');
INSERT INTO "events" VALUES(4,1,1,'{"at":1799103602000,"project":1,"task":1,"type":"status_changed","from":"ready","to":"queued","reason":null}');
INSERT INTO "events" VALUES(5,1,1,'{"at":1799103602000,"project":1,"task":1,"type":"status_changed","from":"queued","to":"executing","reason":null}');
INSERT INTO "events" VALUES(6,1,1,'{"at":1799103603000,"project":1,"task":1,"type":"run_started","run":{"id":2,"task":1,"step":"execute","kind":"executor","agent":"scripted","model":null,"status":"running","started_at":1799103603000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(7,1,1,'{"at":1799103604000,"project":1,"task":1,"type":"run_ended","run":{"id":2,"task":1,"step":"execute","kind":"executor","agent":"scripted","model":"opus","status":"succeeded","started_at":1799103603000,"ended_at":1799103604000,"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(8,1,1,'{"at":1799103605000,"project":1,"task":1,"type":"committed","commit":"0000000000000000000000000000000000000003","stat":{"files":1,"added":2,"removed":0}}');
INSERT INTO "events" VALUES(9,1,1,'{"at":1799103605000,"project":1,"task":1,"type":"gate_ended","result":{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(10,1,1,'{"at":1799103605000,"project":1,"task":1,"type":"gate_started","gate":"verify","log":4}');
INSERT INTO "events" VALUES(11,1,1,'{"at":1799103606000,"project":1,"task":1,"type":"gate_ended","result":{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(12,1,1,'{"at":1799103606000,"project":1,"task":1,"type":"run_started","run":{"id":5,"task":1,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"running","started_at":1799103606000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(13,1,1,'{"at":1799103606000,"project":1,"task":1,"type":"run_started","run":{"id":6,"task":1,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"running","started_at":1799103606000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(14,1,1,'{"at":1799103607000,"project":1,"task":1,"type":"run_ended","run":{"id":5,"task":1,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103606000,"ended_at":1799103607000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(15,1,1,'{"at":1799103607000,"project":1,"task":1,"type":"review_ended","result":{"step":"code-review","run":5,"verdict":"approve","summary":"Fine.","findings":[]}}');
INSERT INTO "events" VALUES(16,1,1,'{"at":1799103608000,"project":1,"task":1,"type":"run_ended","run":{"id":6,"task":1,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103606000,"ended_at":1799103608000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(17,1,1,'{"at":1799103608000,"project":1,"task":1,"type":"review_ended","result":{"step":"security-review","run":6,"verdict":"approve","summary":"Fine.","findings":[]}}');
INSERT INTO "events" VALUES(18,1,1,'{"at":1799103608000,"project":1,"task":1,"type":"status_changed","from":"executing","to":"exec_review","reason":null}');
INSERT INTO "events" VALUES(19,1,NULL,'{"at":1799103609000,"project":1,"task":null,"type":"gate_started","gate":"verify","log":8}');
INSERT INTO "events" VALUES(20,1,NULL,'{"at":1799103610000,"project":1,"task":null,"type":"gate_ended","result":{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(21,1,1,'{"at":1799103611000,"project":1,"task":1,"type":"decided","approval":{"at":1799103611000,"subject":"exec","decision":"approve","by":"person","commit":"0000000000000000000000000000000000000003","reason":null}}');
INSERT INTO "events" VALUES(22,1,1,'{"at":1799103611000,"project":1,"task":1,"type":"status_changed","from":"exec_review","to":"landing","reason":null}');
INSERT INTO "events" VALUES(23,1,1,'{"at":1799103614000,"project":1,"task":1,"type":"landed","commit":"0000000000000000000000000000000000000010","target":"main"}');
INSERT INTO "events" VALUES(24,1,1,'{"at":1799103614000,"project":1,"task":1,"type":"status_changed","from":"landing","to":"done","reason":null}');
INSERT INTO "events" VALUES(25,1,2,'{"at":1799103615000,"project":1,"task":2,"type":"task_added","title":"land after a rejection"}');
INSERT INTO "events" VALUES(26,1,2,'{"at":1799103615000,"project":1,"task":2,"type":"status_changed","from":"init","to":"ready","reason":null}');
INSERT INTO "events" VALUES(27,1,2,'{"at":1799103615000,"project":1,"task":2,"type":"status_changed","from":"ready","to":"queued","reason":null}');
INSERT INTO "events" VALUES(28,1,2,'{"at":1799103615000,"project":1,"task":2,"type":"status_changed","from":"queued","to":"executing","reason":null}');
INSERT INTO "events" VALUES(29,1,2,'{"at":1799103616000,"project":1,"task":2,"type":"run_started","run":{"id":13,"task":2,"step":"execute","kind":"executor","agent":"scripted","model":null,"status":"running","started_at":1799103616000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(30,1,2,'{"at":1799103617000,"project":1,"task":2,"type":"run_ended","run":{"id":13,"task":2,"step":"execute","kind":"executor","agent":"scripted","model":"opus","status":"succeeded","started_at":1799103616000,"ended_at":1799103617000,"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(31,1,2,'{"at":1799103618000,"project":1,"task":2,"type":"committed","commit":"0000000000000000000000000000000000000014","stat":{"files":1,"added":2,"removed":0}}');
INSERT INTO "events" VALUES(32,1,2,'{"at":1799103618000,"project":1,"task":2,"type":"gate_ended","result":{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(33,1,2,'{"at":1799103618000,"project":1,"task":2,"type":"gate_started","gate":"verify","log":15}');
INSERT INTO "events" VALUES(34,1,2,'{"at":1799103619000,"project":1,"task":2,"type":"gate_ended","result":{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(35,1,2,'{"at":1799103619000,"project":1,"task":2,"type":"run_started","run":{"id":16,"task":2,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"running","started_at":1799103619000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(36,1,2,'{"at":1799103619000,"project":1,"task":2,"type":"run_started","run":{"id":17,"task":2,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"running","started_at":1799103619000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(37,1,2,'{"at":1799103620000,"project":1,"task":2,"type":"run_ended","run":{"id":16,"task":2,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103619000,"ended_at":1799103620000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(38,1,2,'{"at":1799103620000,"project":1,"task":2,"type":"review_ended","result":{"step":"code-review","run":16,"verdict":"approve","summary":"Fine.","findings":[]}}');
INSERT INTO "events" VALUES(39,1,2,'{"at":1799103621000,"project":1,"task":2,"type":"run_ended","run":{"id":17,"task":2,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103619000,"ended_at":1799103621000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(40,1,2,'{"at":1799103621000,"project":1,"task":2,"type":"review_ended","result":{"step":"security-review","run":17,"verdict":"approve","summary":"Fine.","findings":[]}}');
INSERT INTO "events" VALUES(41,1,2,'{"at":1799103621000,"project":1,"task":2,"type":"status_changed","from":"executing","to":"exec_review","reason":null}');
INSERT INTO "events" VALUES(42,1,NULL,'{"at":1799103622000,"project":1,"task":null,"type":"gate_started","gate":"verify","log":19}');
INSERT INTO "events" VALUES(43,1,NULL,'{"at":1799103623000,"project":1,"task":null,"type":"gate_ended","result":{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(44,1,2,'{"at":1799103624000,"project":1,"task":2,"type":"decided","approval":{"at":1799103624000,"subject":"exec","decision":"reject","by":"person","commit":"0000000000000000000000000000000000000014","reason":"handle empty input"}}');
INSERT INTO "events" VALUES(45,1,2,'{"at":1799103624000,"project":1,"task":2,"type":"status_changed","from":"exec_review","to":"ready","reason":{"key":"attempt.rejected_by_person"}}');
INSERT INTO "events" VALUES(46,1,2,'{"at":1799103624000,"project":1,"task":2,"type":"status_changed","from":"ready","to":"queued","reason":null}');
INSERT INTO "events" VALUES(47,1,2,'{"at":1799103624000,"project":1,"task":2,"type":"status_changed","from":"queued","to":"executing","reason":null}');
INSERT INTO "events" VALUES(48,1,2,'{"at":1799103625000,"project":1,"task":2,"type":"run_started","run":{"id":21,"task":2,"step":"execute","kind":"executor","agent":"scripted","model":null,"status":"running","started_at":1799103625000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(49,1,2,'{"at":1799103626000,"project":1,"task":2,"type":"run_ended","run":{"id":21,"task":2,"step":"execute","kind":"executor","agent":"scripted","model":"opus","status":"succeeded","started_at":1799103625000,"ended_at":1799103626000,"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(50,1,2,'{"at":1799103627000,"project":1,"task":2,"type":"committed","commit":"0000000000000000000000000000000000000022","stat":{"files":1,"added":2,"removed":0}}');
INSERT INTO "events" VALUES(51,1,2,'{"at":1799103627000,"project":1,"task":2,"type":"gate_ended","result":{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(52,1,2,'{"at":1799103627000,"project":1,"task":2,"type":"gate_started","gate":"verify","log":23}');
INSERT INTO "events" VALUES(53,1,2,'{"at":1799103628000,"project":1,"task":2,"type":"gate_ended","result":{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(54,1,2,'{"at":1799103628000,"project":1,"task":2,"type":"run_started","run":{"id":24,"task":2,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"running","started_at":1799103628000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(55,1,2,'{"at":1799103628000,"project":1,"task":2,"type":"run_started","run":{"id":25,"task":2,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"running","started_at":1799103628000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(56,1,2,'{"at":1799103629000,"project":1,"task":2,"type":"run_ended","run":{"id":24,"task":2,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103628000,"ended_at":1799103629000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(57,1,2,'{"at":1799103629000,"project":1,"task":2,"type":"review_ended","result":{"step":"code-review","run":24,"verdict":"approve","summary":"Fine.","findings":[]}}');
INSERT INTO "events" VALUES(58,1,2,'{"at":1799103630000,"project":1,"task":2,"type":"run_ended","run":{"id":25,"task":2,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103628000,"ended_at":1799103630000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(59,1,2,'{"at":1799103630000,"project":1,"task":2,"type":"review_ended","result":{"step":"security-review","run":25,"verdict":"approve","summary":"Fine.","findings":[]}}');
INSERT INTO "events" VALUES(60,1,2,'{"at":1799103630000,"project":1,"task":2,"type":"status_changed","from":"executing","to":"exec_review","reason":null}');
INSERT INTO "events" VALUES(61,1,NULL,'{"at":1799103631000,"project":1,"task":null,"type":"gate_started","gate":"verify","log":27}');
INSERT INTO "events" VALUES(62,1,NULL,'{"at":1799103632000,"project":1,"task":null,"type":"gate_ended","result":{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(63,1,2,'{"at":1799103633000,"project":1,"task":2,"type":"decided","approval":{"at":1799103633000,"subject":"exec","decision":"approve","by":"person","commit":"0000000000000000000000000000000000000022","reason":null}}');
INSERT INTO "events" VALUES(64,1,2,'{"at":1799103633000,"project":1,"task":2,"type":"status_changed","from":"exec_review","to":"landing","reason":null}');
INSERT INTO "events" VALUES(65,1,2,'{"at":1799103636000,"project":1,"task":2,"type":"landed","commit":"0000000000000000000000000000000000000029","target":"main"}');
INSERT INTO "events" VALUES(66,1,2,'{"at":1799103636000,"project":1,"task":2,"type":"status_changed","from":"landing","to":"done","reason":null}');
INSERT INTO "events" VALUES(67,1,3,'{"at":1799103637000,"project":1,"task":3,"type":"task_added","title":"await approval"}');
INSERT INTO "events" VALUES(68,1,3,'{"at":1799103637000,"project":1,"task":3,"type":"status_changed","from":"init","to":"ready","reason":null}');
INSERT INTO "events" VALUES(69,1,3,'{"at":1799103637000,"project":1,"task":3,"type":"status_changed","from":"ready","to":"queued","reason":null}');
INSERT INTO "events" VALUES(70,1,3,'{"at":1799103637000,"project":1,"task":3,"type":"status_changed","from":"queued","to":"executing","reason":null}');
INSERT INTO "events" VALUES(71,1,3,'{"at":1799103638000,"project":1,"task":3,"type":"run_started","run":{"id":32,"task":3,"step":"execute","kind":"executor","agent":"scripted","model":null,"status":"running","started_at":1799103638000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(72,1,3,'{"at":1799103639000,"project":1,"task":3,"type":"run_ended","run":{"id":32,"task":3,"step":"execute","kind":"executor","agent":"scripted","model":"opus","status":"succeeded","started_at":1799103638000,"ended_at":1799103639000,"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(73,1,3,'{"at":1799103640000,"project":1,"task":3,"type":"committed","commit":"0000000000000000000000000000000000000033","stat":{"files":1,"added":2,"removed":0}}');
INSERT INTO "events" VALUES(74,1,3,'{"at":1799103640000,"project":1,"task":3,"type":"gate_ended","result":{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(75,1,3,'{"at":1799103640000,"project":1,"task":3,"type":"gate_started","gate":"verify","log":34}');
INSERT INTO "events" VALUES(76,1,3,'{"at":1799103641000,"project":1,"task":3,"type":"gate_ended","result":{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(77,1,3,'{"at":1799103641000,"project":1,"task":3,"type":"run_started","run":{"id":35,"task":3,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"running","started_at":1799103641000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(78,1,3,'{"at":1799103641000,"project":1,"task":3,"type":"run_started","run":{"id":36,"task":3,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"running","started_at":1799103641000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(79,1,3,'{"at":1799103642000,"project":1,"task":3,"type":"run_ended","run":{"id":35,"task":3,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103641000,"ended_at":1799103642000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(80,1,3,'{"at":1799103642000,"project":1,"task":3,"type":"review_ended","result":{"step":"code-review","run":35,"verdict":"approve","summary":"Fine.","findings":[]}}');
INSERT INTO "events" VALUES(81,1,3,'{"at":1799103643000,"project":1,"task":3,"type":"run_ended","run":{"id":36,"task":3,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103641000,"ended_at":1799103643000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(82,1,3,'{"at":1799103643000,"project":1,"task":3,"type":"review_ended","result":{"step":"security-review","run":36,"verdict":"approve","summary":"Fine.","findings":[]}}');
INSERT INTO "events" VALUES(83,1,3,'{"at":1799103643000,"project":1,"task":3,"type":"status_changed","from":"executing","to":"exec_review","reason":null}');
INSERT INTO "events" VALUES(84,1,NULL,'{"at":1799103644000,"project":1,"task":null,"type":"gate_started","gate":"verify","log":38}');
INSERT INTO "events" VALUES(85,1,NULL,'{"at":1799103645000,"project":1,"task":null,"type":"gate_ended","result":{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}}');
INSERT INTO "events" VALUES(86,1,4,'{"at":1799103646000,"project":1,"task":4,"type":"task_added","title":"meet a limit"}');
INSERT INTO "events" VALUES(87,1,4,'{"at":1799103646000,"project":1,"task":4,"type":"status_changed","from":"init","to":"ready","reason":null}');
INSERT INTO "events" VALUES(88,1,4,'{"at":1799103646000,"project":1,"task":4,"type":"status_changed","from":"ready","to":"queued","reason":null}');
INSERT INTO "events" VALUES(89,1,4,'{"at":1799103646000,"project":1,"task":4,"type":"status_changed","from":"queued","to":"executing","reason":null}');
INSERT INTO "events" VALUES(90,1,4,'{"at":1799103647000,"project":1,"task":4,"type":"run_started","run":{"id":40,"task":4,"step":"execute","kind":"executor","agent":"scripted","model":null,"status":"running","started_at":1799103647000,"ended_at":null,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}}');
INSERT INTO "events" VALUES(91,1,4,'{"at":1799103648000,"project":1,"task":4,"type":"run_ended","run":{"id":40,"task":4,"step":"execute","kind":"executor","agent":"scripted","model":null,"status":"failed","started_at":1799103647000,"ended_at":1799103648000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":{"kind":"usage_limit","detail":"try later","resets_at":9223372036854775807},"denials":[]}}');
INSERT INTO "events" VALUES(92,1,NULL,'{"at":1799103648000,"project":1,"task":null,"type":"agent_paused","agent":"scripted","reason":{"key":"waiting.agent_until","args":{"cause":{"key":"failure.usage_limit","args":{"agent":"scripted","detail":"try later"}},"time":9223372036854775807}},"needs_person":false}');
INSERT INTO "events" VALUES(93,1,4,'{"at":1799103648000,"project":1,"task":4,"type":"status_changed","from":"executing","to":"queued","reason":null}');
INSERT INTO "events" VALUES(94,1,5,'{"at":1799103649000,"project":1,"task":5,"type":"task_added","title":"be cancelled"}');
INSERT INTO "events" VALUES(95,1,5,'{"at":1799103649000,"project":1,"task":5,"type":"status_changed","from":"init","to":"ready","reason":null}');
INSERT INTO "events" VALUES(96,1,5,'{"at":1799103650000,"project":1,"task":5,"type":"status_changed","from":"ready","to":"cancelled","reason":null}');
CREATE TABLE forges (
    project INTEGER PRIMARY KEY REFERENCES projects,
    forge   TEXT NOT NULL
) STRICT;
CREATE TABLE judgements (
    project  INTEGER NOT NULL REFERENCES projects,
    task     INTEGER NOT NULL REFERENCES tasks,
    -- The attempt's number, or for a person the approval's id.
    round    INTEGER NOT NULL,
    judge    TEXT NOT NULL,
    rejected INTEGER NOT NULL,
    PRIMARY KEY (project, task, round, judge)
) STRICT, WITHOUT ROWID;
INSERT INTO "judgements" VALUES(1,1,1,'code-review',0);
INSERT INTO "judgements" VALUES(1,1,1,'landing',0);
INSERT INTO "judgements" VALUES(1,1,1,'person',0);
INSERT INTO "judgements" VALUES(1,1,1,'scope',0);
INSERT INTO "judgements" VALUES(1,1,1,'security-review',0);
INSERT INTO "judgements" VALUES(1,1,1,'verify',0);
INSERT INTO "judgements" VALUES(1,2,1,'code-review',0);
INSERT INTO "judgements" VALUES(1,2,1,'scope',0);
INSERT INTO "judgements" VALUES(1,2,1,'security-review',0);
INSERT INTO "judgements" VALUES(1,2,1,'verify',0);
INSERT INTO "judgements" VALUES(1,2,2,'code-review',0);
INSERT INTO "judgements" VALUES(1,2,2,'landing',0);
INSERT INTO "judgements" VALUES(1,2,2,'person',1);
INSERT INTO "judgements" VALUES(1,2,2,'scope',0);
INSERT INTO "judgements" VALUES(1,2,2,'security-review',0);
INSERT INTO "judgements" VALUES(1,2,2,'verify',0);
INSERT INTO "judgements" VALUES(1,2,3,'person',0);
INSERT INTO "judgements" VALUES(1,3,1,'code-review',0);
INSERT INTO "judgements" VALUES(1,3,1,'scope',0);
INSERT INTO "judgements" VALUES(1,3,1,'security-review',0);
INSERT INTO "judgements" VALUES(1,3,1,'verify',0);
CREATE TABLE logs (
    task       INTEGER NOT NULL REFERENCES tasks,
    id         INTEGER NOT NULL,
    name       TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    PRIMARY KEY (task, id)
) STRICT, WITHOUT ROWID;
INSERT INTO "logs" VALUES(1,2,'execute',1799103603000);
INSERT INTO "logs" VALUES(1,4,'verify',1799103605000);
INSERT INTO "logs" VALUES(1,5,'code-review',1799103606000);
INSERT INTO "logs" VALUES(1,6,'security-review',1799103606000);
INSERT INTO "logs" VALUES(2,13,'execute',1799103616000);
INSERT INTO "logs" VALUES(2,15,'verify',1799103618000);
INSERT INTO "logs" VALUES(2,16,'code-review',1799103619000);
INSERT INTO "logs" VALUES(2,17,'security-review',1799103619000);
INSERT INTO "logs" VALUES(2,21,'execute',1799103625000);
INSERT INTO "logs" VALUES(2,23,'verify',1799103627000);
INSERT INTO "logs" VALUES(2,24,'code-review',1799103628000);
INSERT INTO "logs" VALUES(2,25,'security-review',1799103628000);
INSERT INTO "logs" VALUES(3,32,'execute',1799103638000);
INSERT INTO "logs" VALUES(3,34,'verify',1799103640000);
INSERT INTO "logs" VALUES(3,35,'code-review',1799103641000);
INSERT INTO "logs" VALUES(3,36,'security-review',1799103641000);
INSERT INTO "logs" VALUES(4,40,'execute',1799103647000);
CREATE TABLE projects (
    id    INTEGER PRIMARY KEY,
    root  TEXT NOT NULL,
    state TEXT NOT NULL
) STRICT;
INSERT INTO "projects" VALUES(1,'/repository','{"id":1,"root":"/repository","tag":"tag","settings":{"target":"main","agent":"scripted","agents":{},"model":null,"models":{},"autonomy":"auto-approved","auto_approve_plan":false,"auto_approve_exec":false,"concurrency":1,"max_awaiting_review":50,"max_retries":2,"retry_backoff":"30s","timeout":"30m","verify":"make test","checks":{},"gate_timeout":"10m","gate_retries":1,"commit_template":"{title} (task {id})","max_diff_lines":2000,"setup":null,"copy":[],"submodules":true,"env":{},"agent_rules":null,"task_budget_usd":null,"daily_budget_usd":null,"sandbox":"on","sandbox_write":[],"sandbox_read":[],"pass_env":[]},"paused":false,"pool":{"slots":[{"id":1,"clean":false,"state":"in_use"},{"id":2,"clean":true,"state":"removing"},{"id":3,"clean":false,"state":"in_use"}]},"queue":{"entries":[],"batch":null,"trials":[],"results":[{"tree":"0000000000000000000000000000000000000003","order":1,"at":1799103610000,"red":null},{"tree":"0000000000000000000000000000000000000014","order":2,"at":1799103623000,"red":null},{"tree":"0000000000000000000000000000000000000022","order":3,"at":1799103632000,"red":null},{"tree":"0000000000000000000000000000000000000033","order":4,"at":1799103645000,"red":null}],"trial_ms":1000,"holds_in_doubt":false,"retest_at":null,"retests":0,"tested_ahead":"0000000000000000000000000000000000000033"},"spend":{"day":20822,"usd":1.2000000000000002}}');
CREATE TABLE runs (
    id            INTEGER PRIMARY KEY,
    project       INTEGER NOT NULL REFERENCES projects,
    task          INTEGER NOT NULL REFERENCES tasks,
    kind          TEXT NOT NULL,
    model         TEXT,
    started_at    INTEGER NOT NULL,
    ended_at      INTEGER,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd      REAL,
    run           TEXT NOT NULL
) STRICT;
INSERT INTO "runs" VALUES(2,1,1,'executor','opus',1799103603000,1799103604000,100,10,3.00000000000000044408e-01,'{"id":2,"task":1,"step":"execute","kind":"executor","agent":"scripted","model":"opus","status":"succeeded","started_at":1799103603000,"ended_at":1799103604000,"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(5,1,1,'reviewer',NULL,1799103606000,1799103607000,0,0,NULL,'{"id":5,"task":1,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103606000,"ended_at":1799103607000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(6,1,1,'reviewer',NULL,1799103606000,1799103608000,0,0,NULL,'{"id":6,"task":1,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103606000,"ended_at":1799103608000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(13,1,2,'executor','opus',1799103616000,1799103617000,100,10,3.00000000000000044408e-01,'{"id":13,"task":2,"step":"execute","kind":"executor","agent":"scripted","model":"opus","status":"succeeded","started_at":1799103616000,"ended_at":1799103617000,"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(16,1,2,'reviewer',NULL,1799103619000,1799103620000,0,0,NULL,'{"id":16,"task":2,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103619000,"ended_at":1799103620000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(17,1,2,'reviewer',NULL,1799103619000,1799103621000,0,0,NULL,'{"id":17,"task":2,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103619000,"ended_at":1799103621000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(21,1,2,'executor','opus',1799103625000,1799103626000,100,10,3.00000000000000044408e-01,'{"id":21,"task":2,"step":"execute","kind":"executor","agent":"scripted","model":"opus","status":"succeeded","started_at":1799103625000,"ended_at":1799103626000,"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(24,1,2,'reviewer',NULL,1799103628000,1799103629000,0,0,NULL,'{"id":24,"task":2,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103628000,"ended_at":1799103629000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(25,1,2,'reviewer',NULL,1799103628000,1799103630000,0,0,NULL,'{"id":25,"task":2,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103628000,"ended_at":1799103630000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(32,1,3,'executor','opus',1799103638000,1799103639000,100,10,3.00000000000000044408e-01,'{"id":32,"task":3,"step":"execute","kind":"executor","agent":"scripted","model":"opus","status":"succeeded","started_at":1799103638000,"ended_at":1799103639000,"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(35,1,3,'reviewer',NULL,1799103641000,1799103642000,0,0,NULL,'{"id":35,"task":3,"step":"code-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103641000,"ended_at":1799103642000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(36,1,3,'reviewer',NULL,1799103641000,1799103643000,0,0,NULL,'{"id":36,"task":3,"step":"security-review","kind":"reviewer","agent":"scripted","model":null,"status":"succeeded","started_at":1799103641000,"ended_at":1799103643000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":null,"denials":[]}');
INSERT INTO "runs" VALUES(40,1,4,'executor',NULL,1799103647000,1799103648000,0,0,NULL,'{"id":40,"task":4,"step":"execute","kind":"executor","agent":"scripted","model":null,"status":"failed","started_at":1799103647000,"ended_at":1799103648000,"input_tokens":0,"output_tokens":0,"cost_usd":null,"failure":{"kind":"usage_limit","detail":"try later","resets_at":9223372036854775807},"denials":[]}');
CREATE TABLE tasks (
    id      INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects,
    parent  INTEGER REFERENCES tasks,
    status  TEXT NOT NULL,
    title   TEXT NOT NULL,
    state   TEXT NOT NULL,
    -- Last, so that reading the other columns never walks its overflow pages.
    detail  TEXT NOT NULL
) STRICT;
INSERT INTO "tasks" VALUES(1,1,NULL,'done','land at once','{"id":1,"project":1,"kind":{"type":"change"},"title":"land at once","complexity":"easy","priority":1,"scope":[],"deps":[],"parent":null,"children":[],"depth":1,"remediation":null,"source":null,"status":"done","reason":null,"returns_to":null,"paused_from":null,"release":"by_autonomy","stage":null,"has_started":true,"holds_scope":false,"failures":0,"retry_at":null,"slot":null,"branch":"maestro-tag/1-land-at-once","head":"0000000000000000000000000000000000000003","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","landed":"0000000000000000000000000000000000000010","attempts":1,"spent":{"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004},"created_at":1799103602000,"updated_at":1799103614000}','{"spec":null,"plan":null,"answered":true,"report":"Done.","denials":[],"flags":[],"attempt":{"number":1,"at":1799103605000,"commit":"0000000000000000000000000000000000000003","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","base_tree":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","stat":{"files":1,"added":2,"removed":0},"report":"Done.","gates":[{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1},{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}],"flags":[],"reviews":[{"step":"code-review","run":5,"verdict":"approve","summary":"Fine.","findings":[]},{"step":"security-review","run":6,"verdict":"approve","summary":"Fine.","findings":[]}],"no_verdicts":[],"approved_by":"person"},"conflict":null,"conversation":null,"setback":null,"error":null,"feedback":[],"question":null,"halt":null,"interruptions":0,"drifted":false,"accepts_drift":false,"taken_over":false,"readied_for_person":false,"reason_before_pause":null,"clean_head":"0000000000000000000000000000000000000003","history_is_suspect":false}');
INSERT INTO "tasks" VALUES(2,1,NULL,'done','land after a rejection','{"id":2,"project":1,"kind":{"type":"change"},"title":"land after a rejection","complexity":"easy","priority":1,"scope":[],"deps":[],"parent":null,"children":[],"depth":1,"remediation":null,"source":null,"status":"done","reason":null,"returns_to":null,"paused_from":null,"release":"by_autonomy","stage":null,"has_started":true,"holds_scope":false,"failures":0,"retry_at":null,"slot":null,"branch":"maestro-tag/2-land-after-a-rejection","head":"0000000000000000000000000000000000000022","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","landed":"0000000000000000000000000000000000000029","attempts":2,"spent":{"input_tokens":200,"output_tokens":20,"cost_usd":0.6000000000000001},"created_at":1799103615000,"updated_at":1799103636000}','{"spec":null,"plan":null,"answered":true,"report":"Done.","denials":[],"flags":[],"attempt":{"number":2,"at":1799103627000,"commit":"0000000000000000000000000000000000000022","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","base_tree":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","stat":{"files":1,"added":2,"removed":0},"report":"Done.","gates":[{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1},{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}],"flags":[],"reviews":[{"step":"code-review","run":24,"verdict":"approve","summary":"Fine.","findings":[]},{"step":"security-review","run":25,"verdict":"approve","summary":"Fine.","findings":[]}],"no_verdicts":[],"approved_by":"person"},"conflict":null,"conversation":null,"setback":null,"error":null,"feedback":[{"rejection":"handle empty input"}],"question":null,"halt":null,"interruptions":0,"drifted":false,"accepts_drift":false,"taken_over":false,"readied_for_person":false,"reason_before_pause":null,"clean_head":"0000000000000000000000000000000000000022","history_is_suspect":false}');
INSERT INTO "tasks" VALUES(3,1,NULL,'exec_review','await approval','{"id":3,"project":1,"kind":{"type":"change"},"title":"await approval","complexity":"easy","priority":1,"scope":[],"deps":[],"parent":null,"children":[],"depth":1,"remediation":null,"source":null,"status":"exec_review","reason":null,"returns_to":null,"paused_from":null,"release":"by_autonomy","stage":null,"has_started":true,"holds_scope":true,"failures":0,"retry_at":null,"slot":1,"branch":"maestro-tag/3-await-approval","head":"0000000000000000000000000000000000000033","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","landed":null,"attempts":1,"spent":{"input_tokens":100,"output_tokens":10,"cost_usd":0.30000000000000004},"created_at":1799103637000,"updated_at":1799103643000}','{"spec":null,"plan":null,"answered":true,"report":"Done.","denials":[],"flags":[],"attempt":{"number":1,"at":1799103640000,"commit":"0000000000000000000000000000000000000033","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","base_tree":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","stat":{"files":1,"added":2,"removed":0},"report":"Done.","gates":[{"gate":"scope","outcome":"passed","duration_ms":0,"tries":1},{"gate":"verify","outcome":"passed","duration_ms":0,"tries":1}],"flags":[],"reviews":[{"step":"code-review","run":35,"verdict":"approve","summary":"Fine.","findings":[]},{"step":"security-review","run":36,"verdict":"approve","summary":"Fine.","findings":[]}],"no_verdicts":[],"approved_by":null},"conflict":null,"conversation":null,"setback":null,"error":null,"feedback":[],"question":null,"halt":null,"interruptions":0,"drifted":false,"accepts_drift":false,"taken_over":false,"readied_for_person":false,"reason_before_pause":null,"clean_head":"0000000000000000000000000000000000000033","history_is_suspect":false}');
INSERT INTO "tasks" VALUES(4,1,NULL,'queued','meet a limit','{"id":4,"project":1,"kind":{"type":"change"},"title":"meet a limit","complexity":"easy","priority":1,"scope":[],"deps":[],"parent":null,"children":[],"depth":1,"remediation":null,"source":null,"status":"queued","reason":null,"returns_to":null,"paused_from":null,"release":"by_autonomy","stage":null,"has_started":true,"holds_scope":true,"failures":0,"retry_at":null,"slot":3,"branch":"maestro-tag/4-meet-a-limit","head":"0000000000000000000000000000000000000039","base":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","landed":null,"attempts":0,"spent":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"created_at":1799103646000,"updated_at":1799103648000}','{"spec":null,"plan":null,"answered":false,"report":"","denials":[],"flags":[],"attempt":null,"conflict":null,"conversation":null,"setback":null,"error":null,"feedback":[],"question":null,"halt":null,"interruptions":1,"drifted":false,"accepts_drift":false,"taken_over":false,"readied_for_person":false,"reason_before_pause":null,"clean_head":null,"history_is_suspect":false}');
INSERT INTO "tasks" VALUES(5,1,NULL,'cancelled','be cancelled','{"id":5,"project":1,"kind":{"type":"change"},"title":"be cancelled","complexity":"easy","priority":1,"scope":[],"deps":[],"parent":null,"children":[],"depth":1,"remediation":null,"source":null,"status":"cancelled","reason":null,"returns_to":null,"paused_from":null,"release":"by_autonomy","stage":null,"has_started":false,"holds_scope":false,"failures":0,"retry_at":null,"slot":null,"branch":null,"head":null,"base":null,"landed":null,"attempts":0,"spent":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"created_at":1799103649000,"updated_at":1799103650000}','{"spec":null,"plan":null,"answered":false,"report":"","denials":[],"flags":[],"attempt":null,"conflict":null,"conversation":null,"setback":null,"error":null,"feedback":[],"question":null,"halt":null,"interruptions":0,"drifted":false,"accepts_drift":false,"taken_over":false,"readied_for_person":false,"reason_before_pause":null,"clean_head":null,"history_is_suspect":false}');
CREATE INDEX runs_by_task ON runs (task);
CREATE INDEX approvals_by_task ON approvals (task);
CREATE INDEX events_by_project ON events (project);
CREATE INDEX events_by_task ON events (task) WHERE task IS NOT NULL;
CREATE TRIGGER approvals_no_update BEFORE UPDATE ON approvals
BEGIN SELECT RAISE(ABORT, 'approvals are append-only'); END;
CREATE TRIGGER approvals_no_delete BEFORE DELETE ON approvals
BEGIN SELECT RAISE(ABORT, 'approvals are append-only'); END;
CREATE TRIGGER approvals_no_replace BEFORE INSERT ON approvals WHEN NEW.id IN (SELECT id FROM approvals)
BEGIN SELECT RAISE(ABORT, 'approvals are append-only'); END;
CREATE TRIGGER events_no_update BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE TRIGGER events_no_delete BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE TRIGGER events_no_replace BEFORE INSERT ON events WHEN NEW.id IN (SELECT id FROM events)
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
COMMIT;
