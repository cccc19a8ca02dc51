# Store the secrets database-password and sftp-key, and give `upload` the hostKey of your server.
name: nightly
description: Each night, checks the new rows of a PostgreSQL table of weather, sums them by month, and writes a CSV file to SFTP.
nodes:
  clock: { type: timer, cron: "30 2 * * *" }
  report:
    type: pipeline
    partition: day
    dataset: weather
    steps:
      extract:
        type: sql-poll
        dialect: postgres
        host: db.example.com
        database: climate
        user: millrace
        password: secret://database-password
        table: weather
        cursor: [date, location]
      clean:
        type: map
        dependsOn: [extract]
        set:
          month: body.date.substring(0, 7)
          rain: double(body.precipitation)
          high: double(body.temp_max)
        checks:
          before:
            - { rule: not-null, path: precipitation }
            - { rule: range, path: precipitation, min: 0 }
            - { rule: range, path: temp_max, min: -90, max: 60 }
        outputSchema: &day
          type: object
          required: [location, month, rain, high]
          properties:
            { location: { type: string }, month: { type: string }, rain: { type: number }, high: { type: number } }
      gather: { type: batch, dependsOn: [clean], count: 10000, inputSchema: *day }
      aggregate:
        type: processor
        dependsOn: [gather]
        code: |
          export default function (message) {
            const months = new Map();
            for (const { location, month, rain, high } of message.json()) {
              const key = `${location} ${month}`;
              const sum = months.get(key) ?? { location, month, days: 0, rain: 0, high };
              months.set(key, { ...sum, days: sum.days + 1, rain: sum.rain + rain, high: Math.max(sum.high, high) });
            }
            // As text, so that the list stays one message and becomes one file.
            return JSON.stringify([...months.values()].map((sum) => ({ ...sum, rain: sum.rain.toFixed(1) })));
          }
      csv: { type: convert, dependsOn: [aggregate], from: json, to: csv }
      upload:
        type: sftp-write
        dependsOn: [csv]
        host: sftp.example.com
        user: millrace
        privateKey: secret://sftp-key
        fileName: weather-{{ attributes.partition }}-{{ id }}.csv
        retry: { attempts: 5, delay: 10s, jitter: true }
        timeLimit: 30m
edges:
  - { from: clock, to: report }
tests:
  the days of a month make one row:
    stubs:
      report/extract:
        - send:
            - body: { location: Seattle, date: "2012-01-01", precipitation: "0.0", temp_max: "12.8" }
            - body: { location: Seattle, date: "2012-01-02", precipitation: "10.9", temp_max: "10.6" }
    steps: [{ fire: clock, at: "2012-01-03T02:30:00Z" }]
    expect:
      received:
        report/upload:
          - attributes: { partition: "2012-01-03" }
            body: |
              location,month,days,rain,high
              Seattle,2012-01,2,10.9,12.8
  an impossible reading stops the run:
    stubs:
      report/extract:
        - send: [{ body: { location: Seattle, date: "2012-01-01", precipitation: "-4", temp_max: "12.8" } }]
    steps: [{ fire: clock }]
    expect:
      failedRuns: [{ step: report/clean, code: QUALITY_CHECK_FAILED }]
      received: { report/upload: [] }
