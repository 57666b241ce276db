//! Keys are made up from parts, so that no scanner takes this file for a leak.

use super::*;

#[test]
fn credentials_are_masked() {
    let key = format!("use {}{} here.", "ghp_", "a1B2".repeat(9));
    let pem = format!(
        "a\n-----BEGIN RSA {0}-----\nMIIE\n-----END RSA {0}-----\nb",
        "PRIVATE KEY"
    );
    for (text, masked) in [
        (key.as_str(), "use [masked] here."),
        (&pem, "a\n[masked]\nb"),
        (
            &format!(
                "-----BEGIN {}-----\n{1}\n{1}\nWhy?",
                "PRIVATE KEY",
                "abcd".repeat(16)
            ),
            "[masked]\nWhy?",
        ),
        (
            &format!(
                "-----BEGIN PGP {} BLOCK-----\n{}\n{}",
                "PRIVATE KEY",
                "Comment: Made here\n".repeat(12),
                "ab".repeat(32)
            ),
            "[masked]",
        ),
        ("Passwort: Sommer2024!", "Passwort: [masked]"),
        (
            "Authorization: Bearer dev-token-12345",
            "Authorization: Bearer [masked]",
        ),
        (
            "log in with password Summer-2024",
            "log in with password [masked]",
        ),
        (
            "password: opensesame 10.0.0.5",
            "password: [masked] 10.0.0.5",
        ),
        (
            "db_password = Correct.Horse.Battery",
            "db_password = [masked]",
        ),
        (
            "log in with password hunter22 on staging",
            "log in with password [masked] on staging",
        ),
        (
            "the password is correct-horse-9",
            "the password is [masked]",
        ),
        (
            "deploy --password correct-horse-9",
            "deploy --password [masked]",
        ),
        (
            "DB_PASSWORD=swordfish make run",
            "DB_PASSWORD=[masked] make run",
        ),
        (r#"{"api_key": "abc123/def"}"#, r#"{"api_key": "[masked]"}"#),
        ("the password is hunter2!x.", "the password is [masked]."),
        ("deploy --token f00dfeed99", "deploy --token [masked]"),
        (
            "postgres://app:p4ss@db:5432/shop",
            "postgres://app:[masked]@db:5432/shop",
        ),
        (
            "Authorization: Bearer abcdef123456789",
            "Authorization: Bearer [masked]",
        ),
        (
            "DB_PASS=swordfish SMTP_PWD=letmein",
            "DB_PASS=[masked] SMTP_PWD=[masked]",
        ),
        (
            "SECRET_KEY_BASE=changeme MAPS_KEY=9f8e7d6c5b",
            "SECRET_KEY_BASE=[masked] MAPS_KEY=[masked]",
        ),
        ("the API key is 9f8e7d6c5b.", "the API key is [masked]."),
        (
            "redis://:swordfish@cache:6379",
            "redis://:[masked]@cache:6379",
        ),
        (
            "curl -s -u admin:swordfish host",
            "curl -s -u admin:[masked] host",
        ),
        (
            "curl --user 'admin:two words' host",
            "curl --user 'admin:[masked]' host",
        ),
        (
            "mysqldump -u root -pswordfish shop",
            "mysqldump -u root -p[masked] shop",
        ),
        (
            "sshpass -p 'a b c' ssh host",
            "sshpass -p '[masked]' ssh host",
        ),
        ("PASSWORD=$up3rSecret ./run", "PASSWORD=[masked] ./run"),
        (
            "password: \"correct horse battery\" and on",
            "password: \"[masked]\" and on",
        ),
        (
            "my password is 'correct horse'.",
            "my password is '[masked]'.",
        ),
        (
            &format!("https://{}@host/a.git", "9f8e7d6c5b".repeat(4)),
            "https://[masked]@host/a.git",
        ),
        (
            "Server=db;Uid=app;Pwd=swordfish;",
            "Server=db;Uid=app;Pwd=[masked];",
        ),
        (
            "amqp://app:ab/cd+ef@queue/shop",
            "amqp://app:[masked]@queue/shop",
        ),
        (
            "https://host/blob?sv=1&sig=Ab3%2Fcd9",
            "https://host/blob?sv=1&sig=[masked]",
        ),
        (
            "Cookie: sessionid=abc123; csrf=def456 and on",
            "Cookie: sessionid=[masked] and on",
        ),
        (
            "AccountKey=ab12/cd34+EF56/gh78==;Suffix=net",
            "AccountKey=[masked];Suffix=net",
        ),
        (
            &format!("bot 1234567890:AA{} ok", "abcdefghijk".repeat(3)),
            "bot [masked] ok",
        ),
        (
            &format!("{}_live_{} ok", "sk", "a1".repeat(12)),
            "[masked] ok",
        ),
        (
            "https://hooks.slack.com/services/T01/B02/abc now",
            "https://hooks.slack.com/services/[masked] now",
        ),
    ] {
        assert_eq!(mask(text), masked);
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    for text in [
        "the token is missing, and token: string is its type",
        "commit 72a7142b655090da456035181f15211ef2f11dca on http://localhost:3000/a@b",
        "TestCheckout_AppliesTwoDiscountCodes2 needs API_TOKEN=$CI_TOKEN",
        "primary_key=order_id, sort_key=created_at, partitionKey: 'tenant-42'",
        "Never store the password: hash it. Never log the password: redact it first.",
        "3116dc2c-de37-4a34-938a-73c846a0ffdf in /home/dev/src/billing/RoundingRules2/cart.py",
        "ssh://git@host/a.git and https://host/@scope/name",
        "Use SigningKey::generate(&mut OsRng)",
        "The cache key is user_v2_profile",
        &format!(
            "It chokes on -----BEGIN RSA {}----- lines.\nNever touch the payments table.",
            "PRIVATE KEY"
        ),
        "Password: minimum 12 characters. Make the password 8-character minimum. The password is \
         required!",
        "function login(password: string) { const password = req.body.password; const token = \
         getToken(); }",
        "Use the secret prod-db-v2 and the password argon2id hasher. The password is \
         base64-encoded.",
        "branch feature/JIRA-1234-AddOAuth2ToAPIv3UI",
        "PASSWORD=${DB_PASSWORD} PASSWORD=\"$(cat file)\" PASSWORD_FILE=/run/secrets/db first_pass=result",
        "mysql -u root -p shop; mkdir -p build; docker run -u 1000:1000 app; curl -u me:$TOKEN \
         host",
    ] {
        assert_eq!(mask(text), text);
    }
}

const ALPHANUMERIC: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

/// Fills each `{ALPHABET LENGTH}` of a pattern from a fixed sequence: `a` is letters and digits,
/// `u` adds `-` and `_`, `b` is base64, `h` is hexadecimal, `C` is capitals and digits, and `d` is
/// digits.
fn made_up(pattern: &str, seed: u64) -> String {
    let mut key = String::new();
    for (index, part) in pattern.split(['{', '}']).enumerate() {
        if index % 2 == 0 {
            key += part;
            continue;
        }
        let alphabet = match &part[..1] {
            "a" => ALPHANUMERIC.to_owned(),
            "u" => format!("{ALPHANUMERIC}-_"),
            "b" => format!("{ALPHANUMERIC}+/"),
            "h" => "0123456789abcdef".into(),
            "C" => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".into(),
            _ => "0123456789".into(),
        };
        for _ in 0..part[1..].parse().unwrap() {
            let draw = crate::text::stable_hash(format!("{seed} {key}").as_bytes());
            let mixed = draw.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33;
            key.push(alphabet.as_bytes()[mixed as usize % alphabet.len()].into());
        }
    }
    key
}

#[rustfmt::skip]
const PROVIDERS_KEYS: &[&str] = &[
    "sk-{a48}", "sk-proj-{u120}", "sk-ant-api03-{u93}AA", "sk-ant-oat01-{u95}", "sk-or-v1-{h64}", "sk-{h32}", "gsk_{a52}",
    "xai-{a80}", "pplx-{h48}", "r8_{a37}", "hf_{a34}", "fw_{a24}", "nvapi-{u64}", "lsv2_pt_{h32}_{h10}", "pcsk_{a6}_{a60}",
    "tvly-dev-{a32}", "sk_{h48}", "ghp_{a36}", "gho_{a36}", "ghs_{a36}", "github_pat_{a22}_{a59}", "glpat-{u20}",
    "glrt-{u20}", "ATATT3{u180}", "npm_{a36}", "pypi-AgEI{u150}", "rubygems_{h48}", "dckr_pat_{u27}", "CCIPAT_{a22}_{h40}",
    "bkua_{h40}", "sqp_{h40}", "AKIA{C16}", "ASIA{C16}", "AIza{u35}", "ya29.{u100}", "GOCSPX-{u28}", "dop_v1_{h64}",
    "LTAI{a20}", "HRKU-{h8}-{h4}-{h4}-{h4}-{h12}", "fo1_{u43}", "nfp_{a36}", "rnd_{a28}", "sbp_{h40}", "sb_secret_{u31}",
    "pscale_tkn_{u43}", "dapi{h32}", "hvs.{u90}", "dp.pt.{a43}", "AGE-SECRET-KEY-1{C58}", "tskey-auth-{a12}-{a32}",
    "pul-{h40}", "glsa_{a32}_{h8}", "NRAK-{C27}", "sntryu_{h64}", "phx_{a43}", "PMAK-{h24}-{h34}", "sk_live_{a24}",
    "rk_live_{a24}", "whsec_{h64}", "sq0atp-{u22}", "shpat_{h32}", "shpss_{h32}", "xoxb-{d12}-{d13}-{a24}",
    "xapp-1-{C11}-{d13}-{h64}", "SG.{u22}.{u43}", "key-{h32}", "xkeysib-{h64}-{a16}", "re_{a8}_{a24}", "ntn_{d11}{a35}",
    "lin_api_{a40}", "figd_{u40}", "SK{h32}", "{h32}-us14", "{d10}:AA{u33}", "M{a25}.{u6}.{u38}", "eyJ{u33}.eyJ{u80}.{u43}",
];

#[test]
fn every_common_providers_key_is_masked_with_nothing_around_it() {
    let mut missed = Vec::new();
    for pattern in PROVIDERS_KEYS {
        for seed in 0..100 {
            let text = format!("Try {} next.", made_up(pattern, seed));
            if mask(&text) != "Try [masked] next." {
                missed.push(text);
            }
        }
    }
    assert_eq!(missed, [""; 0]);
}

/// Commands that are given a password at the `§`.
const PASSWORD_COMMANDS: &str = r#"
PGPASSWORD=§ psql -h db
export DB_PASSWORD='§'
$env:DB_PASSWORD = "§"
docker run -e MYSQL_ROOT_PASSWORD=§ mysql
SSHPASS=§ sshpass -e ssh -p 2222 host
deploy --password § --force
deploy --password=§
wget --http-password=§ host
helm install db --set auth.password=§
kubectl create secret generic db --from-literal=main=§
psql postgres://app:§@db/shop
psql "host=db user=app password=§"
psql -c "ALTER USER app WITH PASSWORD '§'"
mysql -e "CREATE USER app IDENTIFIED BY '§'"
mysql -u root -p§ shop
docker exec db mysqldump -u root -p'§' shop
mongosh -u app -p § shop
redis-cli -h cache -a § ping
redis-cli AUTH §
redis-server --requirepass §
sqlcmd -S db -U sa -P §
sqlplus app/§
curl -H 'Accept: a; b' -u admin:§ host
curl --user=admin:§ host
curl -d '{"user":"app","password":"§"}' host
curl -d "{\"password\": \"§\"}" host
curl 'https://host/login?user=app&password=§&next=1'
http -a admin:§ host
lftp -u app,§ host
smbclient //host/share -U app%§
sshpass -p § ssh -p 2222 host
docker login -u app -p § registry
az login --service-principal -u app -p §
twine upload -u app -p § dist
echo § | docker login -u app --password-stdin
echo "§" | sudo -S apt update
printf '%s' '§' | wrangler secret put DB
echo '§' | passwd --stdin app
sudo -S true <<< '§'
gh secret set DEPLOY --body §
gpg --batch --passphrase § -d file
openssl enc -aes-256-cbc -k § -in file
openssl pkcs12 -export -passout pass:§
keytool -list -storepass §
ssh-keygen -t ed25519 -N '§'
zip -P § all.zip file
7z a -p§ all.7z
htpasswd -bc file app §
ldapsearch -D cn=admin -w §
mosquitto_pub -u app -P § -t news
rabbitmqctl add_user app §
security add-generic-password -a app -s db -w §
ConvertTo-SecureString '§' -AsPlainText
os.environ["DB_PASSWORD"] = "§"
<password>§</password>
"#;

/// Commands that are given a key with no prefix at the `§`.
const KEY_COMMANDS: &str = r#"
curl -H "Authorization: Bearer §" host
curl -H "Authorization: token §" host
curl -H "Authorization: §" host
curl -H 'X-Api-Key: §' host
curl -H 'PRIVATE-TOKEN: §' host
curl -b 'session=§' host
curl 'https://host/map?key=§&zoom=2'
git clone https://§@host/a.git
gh auth login --with-token <<< §
aws configure set aws_secret_access_key §
npm config set //host/:_authToken §
npm config set //host/:_authToken=§
git config github.token §
ngrok config add-authtoken §
vercel --token §
tool --api-key §
setx API_KEY §
set -x API_TOKEN §
ENV SENTRY_AUTH_TOKEN §
heroku config:set MAPS_KEY=§
terraform apply -var 'client_secret=§'
t.Setenv("API_TOKEN", "§")
"#;

#[test]
fn a_secret_is_masked_however_a_command_is_given_it() {
    let passwords = ["swordfish", "Tr0ub4dor", "hunter2-x9"].map(String::from);
    let keys =
        ["{h32}", "{h40}", "{a24}", "{h8}-{h4}-{h4}-{h4}-{h12}"].map(|pattern| made_up(pattern, 0));
    let mut missed = Vec::new();
    for (commands, secrets) in [
        (PASSWORD_COMMANDS, &passwords[..]),
        (KEY_COMMANDS, &keys[..]),
    ] {
        for command in commands.trim().lines() {
            let expected = command.replace('§', MASK);
            let masked = secrets
                .iter()
                .map(|secret| mask(&command.replace('§', secret)).into_owned());
            missed.extend(masked.filter(|masked| *masked != expected));
            assert_eq!(mask(&expected), expected);
            let by_variable = command.replace('§', "$THE_VALUE");
            assert_eq!(mask(&by_variable), by_variable);
        }
    }
    assert_eq!(missed, [""; 0]);
}

#[test]
fn code_and_commands_that_only_speak_of_secrets_are_left_alone() {
    let lines = r#"
function sign(privateKey: Uint8Array, token: Option<String>)
  privateKey: Uint8Array
password: ${{ secrets.X_PASSWORD }}
postgres://app:${DB_PASS}@db/shop
postgres://${DB_USER:-app}:${DB_PASS}@db/shop
  apiKey: config.key
client = Client(api_key=api_key, token=settings.token2)
[fix/auth-token 1f26dab] Renew the token
  password: hashedPassword,
API_KEY=your-api-key-here TOKEN=<token> SECRET=xxxxxxxx
PRIVATE_KEY=/etc/ssl/private/site.pem
pubkey: 04a68274083f4d5d909c, BasicAuth{Username: username, Password: password}
func TestResolveConvertSHA256Args, TestRun_IntegrationSyncOverSSHShimV2
    region=region, next_token=next_token
token = base64.urlsafe_b64encode(digest)
max_tokens: 200000, input_token=123456
npm_config_user_agent2 hf_hub_download_v2_model sk-learn-is-not-the-package-name
echo done | sudo tee /etc/motd; docker login -u app --password-stdin; ssh -p 2222 host
if password == "" { return errors.New("password: must not be empty") }
"#;
    let checksums = made_up("sha512-{b86}== h1:{b43}= toolu_01{a22}", 0);
    for line in lines.lines().chain([checksums.as_str()]) {
        assert_eq!(mask(line), line);
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 2_000,
        ..Default::default()
    })]

    #[test]
    fn any_text_keeps_its_start_and_end(
        text in r#"(curl|mysql|echo|password|token|Cookie|Bearer|-u|-p|://|<<<|sudo -S|-----BEGIN|[ =:@|"'`\\\né§]|[a-z0-9]{8}){0,20}"#
    ) {
        let masked = mask(&format!("é {text}\né")).into_owned();
        assert!(masked.starts_with('é') && masked.ends_with('é'));
    }
}
