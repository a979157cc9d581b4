ALTER TABLE "tasks" ADD COLUMN "delivery_stage" TEXT NOT NULL DEFAULT 'unpublished', ADD COLUMN "pull_number" INTEGER;

-- Only the fold knows the exact stage, and a task's next event writes it. The types of its events give a coarser one.
UPDATE "tasks" SET "delivery_stage" = coalesce((
  SELECT CASE "type" WHEN 'delivery.merged' THEN 'merged' WHEN 'delivery.closed' THEN 'closed' ELSE 'pushed' END
  FROM "events" WHERE "task_id" = "tasks"."id" AND "type" IN ('delivery.announced', 'delivery.merged', 'delivery.closed')
  ORDER BY "seq" DESC LIMIT 1
), 'unpublished')
WHERE "id" IN (SELECT "task_id" FROM "events" WHERE "type" IN ('delivery.announced', 'delivery.merged'));
