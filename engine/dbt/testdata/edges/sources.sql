CREATE SCHEMA raw;
CREATE TABLE raw.people AS FROM (VALUES
    (1, 'Ann', 'ann@example.com', 10), (2, 'Bo', 'bo@example.com', 20), (3, 'Cy', 'ANN@example.com', 30), (4, NULL, 'di@example.com', 99)
) AS t(id, name, email, team_id);
CREATE TABLE raw.visit_log AS FROM (VALUES
    (1, 1, 'web', 10, DATE '2025-01-01'), (2, 1, 'app', 30, DATE '2025-01-01'), (3, 2, 'web', 0, DATE '2025-01-02'), (3, 2, 'fax', 40, DATE '2025-01-03')
) AS t(id, person_id, channel, minutes, day);
