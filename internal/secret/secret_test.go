package secret

import "testing"

func TestMask(t *testing.T) {
	var m Masker
	m.Add("postgres://shop:p%40ss/w0rd@db.corp.example:5432/orders?sslmode=disable", "$DB")
	m.Add("sk-live-4f9Qz81LmN0pXw27Tt", "$KEY")
	m.Add("host=localhost password=abc1 dbname=x", "$DSN")
	m.Add("/opt/site-packages/tools", "$DIR")
	m.Add("redis://:test@localhost", "$REDIS")
	m.Add("true", "$ON")
	m.AddURL("https://pkg.example/tokenletters/simple/", "<secret>")
	for text, want := range map[string]string{
		"wrong password p@ss/w0rd for db.corp.example":      "wrong password $DB for $DB",
		"assert 'sk-live-4f9Q...0pXw27Tt' == 1":             "assert '$KEY...$KEY' == 1",
		"assert 'sk-li...7Tt' in 'postgres://shop:p%4...'":  "assert '$KEY...$KEY' in '$DB...'",
		"E  -4f9Qz81Lm\nE  N0pXw27Tt":                       "E  $KEY\nE  $KEY",
		"login abc1 failed":                                 "login $DSN failed",
		"GET /tokenletters/simple/six/ from pkg.example":    "GET /<secret>/simple/six/ from pkg.example",
		"/opt/site-packages/tools and /lib/site-packages/x": "$DIR and /lib/site-packages/x",
		"1 test is true on localhost: postgres reorders":    "1 test is true on localhost: postgres reorders",
	} {
		if got := m.Mask(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCommands(t *testing.T) {
	for command, want := range map[string]string{
		`API_KEY=abc123def pytest`:                             `API_KEY=$API_KEY pytest`,
		`export STRIPE="two words"; make`:                      `export STRIPE="$STRIPE"; make`,
		`pytest --api-key hunter22 --token=abcdef -k tokens`:   `pytest --api-key <secret> --token=<secret> -k tokens`,
		`mvn -Ddb.password=hunter22 test`:                      `mvn -Ddb.password=<secret> test`,
		`curl -H 'Authorization: Bearer abc.def' x`:            `curl -H 'Authorization: Bearer <secret>' x`,
		`pip install -i https://me:hunter22@pkg.example/ x`:    `pip install -i https://me:<secret>@pkg.example/ x`,
		`PYTHONPATH=source NODE_ENV=testing KEY=$KEY N=1 make`: "",
		`CONF=public pytest --rootdir=tests`:                   "",
	} {
		var m Masker
		m.AddCommand(command, func(value string) bool { return value == "public" })
		if want == "" {
			want = command
		}
		if got := m.Mask(command); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
