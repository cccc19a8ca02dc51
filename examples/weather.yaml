# millrace run examples/weather.yaml --send intake=weather.csv
#
# location,date,precipitation,temp_max,temp_min,wind,weather
# Seattle,2012-01-01,0.0,12.8,5.0,4.7,drizzle
name: weather
description: Splits a CSV file of daily weather into one JSON message a day.
nodes:
  intake: { type: external, sends: csv }
  split:
    type: processor
    receives: csv
    sends: json
    code: |
      const HEADER = 'location,date,precipitation,temp_max,temp_min,wind,weather';
      const ROW = /^[^,"]+,\d{4}-\d\d-\d\d(,-?\d+(\.\d+)?){4},[^,"]+$/;

      export default async function (message) {
        const days = [];
        let number = 0;
        for await (const line of message.lines()) {
          if (++number === 1 && line !== HEADER) throw new Error(`Line 1 should be ${HEADER}, and is: ${line}`);
          if (number === 1 || /^[\s,]*$/.test(line)) continue;
          if (!ROW.test(line)) throw new Error(`Line ${number} is not a place, a date, four numbers and a word: ${line}`);
          const [location, date, ...cells] = line.split(',').map((cell) => cell.trim());
          const [precipitation, tempMax, tempMin, wind] = cells.map(Number);
          days.push({ location, date, precipitation, tempMax, tempMin, wind, weather: cells[4] });
        }
        return days;
      }
  days: { type: external }
edges:
  # A file that cannot be read will read no better a second time.
  - { from: intake, to: split, retry: { attempts: 1 } }
  - { from: split, to: days }
tests:
  each row becomes a day:
    steps:
      - send: intake
        body: |
          location,date,precipitation,temp_max,temp_min,wind,weather
          Seattle,2012-01-01,0.0,12.8,5.0,4.7,drizzle
          Seattle,2012-01-02,10.9,10.6,2.8,4.5,rain
    expect:
      received:
        days:
          - match: { date: "2012-01-01", tempMax: 12.8, weather: drizzle }
          - match: { date: "2012-01-02", precipitation: 10.9 }
  a file with another header is set aside whole:
    steps: [{ send: intake, body: "city,day\nSeattle,2012-01-01\n" }]
    expect:
      received: { days: [] }
      deadLetters: [{ to: split, error: Line 1 should be }]
