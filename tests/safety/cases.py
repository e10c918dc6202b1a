"""Every case of masking, as one table. All values are made up.

A text marks what must go as ⟦secret⟧, or as ⟦kind|secret⟧ if it is no password. One with no mark stays whole.
"""

import re

_MARK = re.compile(r"⟦(?:([a-z-]+)\|)?(.*?)⟧", re.DOTALL)


def given(case):
    return _MARK.sub(r"\2", case)


def masked(case):
    return _MARK.sub(lambda mark: f"<{mark[1] or 'password'}>", case)


TEXTS = [
    # After a label.
    "Password:\n⟦plum-77⟧",
    "Password:\r\n⟦walnut⟧\r\nSign in",
    "Password:\t⟦walnut⟧",
    "Password\t⟦plum-77⟧",
    "Password:    ⟦walnut⟧",
    r"User: jo\nPassword:\n⟦plum-77⟧\nDone",
    "password: ⟦butterfly⟧",
    "password: ⟦lightning⟧, then press OK",
    "password=⟦wicked⟧",
    "My password is ⟦butterfly⟧",
    "the password is ⟦darling⟧ and the user is jo",
    "The password is ⟦seaweed⟧.",
    "Password for the guest wifi: ⟦walnut⟧",
    "Password for Budget.xlsx: ⟦plum-77⟧",
    "Password (again): ⟦plum-77⟧",
    "**Password:** ⟦plum-77⟧",
    "password - ⟦plum-77⟧",
    "The new password should be ⟦plum-77⟧",
    "pw: ⟦plum-77⟧",
    "Log in with jo / ⟦Plum77!⟧",
    "credentials admin:⟦Plum77⟧",
    "<password>⟦plum-77⟧</password>",
    "The wifi key is ⟦plum-77⟧",
    "Product key: ⟦AB12C-3DE45-FG67H⟧",
    "The product key is printed on the box",
    "Username:\nPassword:\nLogin",
    "Password:\nForgot your password?",
    "Old password:\nNew password:",
    "[sudo] password for jo:\nSorry, try again.",
    "if not password:\n    raise ValueError",
    "if not password:\n    self.x1 = 2",
    "password: required",
    "Password: ********",
    "The password is stored in the vault, and the password was rotated.",
    "The password is usually long",
    "password: {password}, password: $DB_PASS, password: [REDACTED]",
    "PWD=/srv/app",
    # In an instruction.
    "Enter ⟦plum-77⟧ in the password field",
    "Enter ⟦walnut⟧ into the Password box and press OK",
    "type ⟦Plum77!⟧ in the confirm password field",
    "Use ⟦walnut⟧ as the password",
    "Put ⟦plum-77⟧ in the 'Password' field",
    "Fill the password field with ⟦plum-77⟧",
    "In the password field, type ⟦walnut⟧",
    "Click the password box and enter '⟦open sesame⟧'",
    "Type '⟦walnut⟧' into 'Re-type password'",
    "Type '⟦walnut⟧' into 'Password for Budget.xlsx'",
    "Type '⟦walnut⟧' into 'Mot de passe'",
    "Type '⟦walnut⟧' into '••••••••'",
    "Enter ⟦482913⟧ in the verification code box",
    "Enter it in the password field",
    "Type text into the password field",
    "Enter your password in the password field",
    "Type 'first pet' into 'Password hint'",
    "Type 'bank' into 'Search passwords'",
    "Use Bitwarden as the password manager",
    "Use Excel for password protection",
    "Click the password field and type the password",
    # Codes and PINs.
    "Your verification code is ⟦482913⟧.",
    "⟦482913⟧ is your verification code",
    "OTP ⟦482913⟧",
    "2FA code: ⟦482 913⟧",
    "my pin is ⟦4821⟧",
    "PIN: ⟦4821⟧",
    "cvv ⟦123⟧",
    "The pin is red on the map",
    "The pin is near Berlin; pin: blue",
    "Drop a pin 500 meters away",
    "Connect pin 13 to ground",
    "The zip code is 94110 and the error code is 40123",
    "The verification code is sent by SMS",
    # Variables and commands.
    "DB_PASS=⟦walnut⟧",
    "export SMTP_PASS='⟦open sesame⟧'",
    "PGPASSWORD=⟦plum-77⟧ psql shop",
    "MYSQL_PWD=⟦plum-77⟧",
    "SECRET_KEY=⟦walnut⟧",
    "API_TOKEN=⟦walnut⟧",
    '{"user": "jo", "pass": "⟦walnut⟧"}',
    "dbPass: ⟦plum-77⟧",
    "login?user=jo&pass=⟦plum-77⟧&next=1",
    "mysql -u root -p⟦Plum4Tree⟧ shop",
    "mysqldump -uroot -p'⟦open sesame⟧' shop > a.sql",
    "Run `mysql -p⟦walnut⟧`.",
    "curl -u admin:⟦Plum5Tree⟧ http://intranet.example/",
    "curl -s --user 'admin:⟦open sesame⟧' localhost",
    "curl -su admin:⟦walnut⟧ localhost",
    "wget --password=⟦walnut⟧ localhost",
    "tool --db-password ⟦walnut⟧ --verbose",
    "sshpass -p ⟦walnut⟧ ssh build",
    "docker login -u jo -p ⟦walnut⟧ registry",
    "redis-cli -h db -a ⟦walnut⟧ ping",
    "sqlcmd -S db -U sa -P ⟦walnut⟧",
    "unzip -P ⟦walnut⟧ a.zip; 7z x -p⟦walnut⟧ a.7z",
    "smbclient //nas/a -U jo%⟦walnut⟧",
    "net user jo ⟦walnut⟧ /add",
    "echo ⟦walnut⟧ | sudo -S ls",
    "echo 'jo:⟦walnut⟧' | chpasswd",
    "CREATE USER jo IDENTIFIED BY '⟦walnut⟧';",
    'ConvertTo-SecureString "⟦walnut⟧" -AsPlainText',
    "openssl rsa -passin pass:⟦walnut⟧",
    "sqlplus scott/⟦walnut⟧@orcl",
    "get(url, auth=('jo', '⟦walnut⟧'))",
    "Use ⟦api-key|eb_" + "0a1b2c" * 8 + "⟧ here",
    "密钥⟦api-key|eb_" + "0a1b2c" * 8 + "⟧。",
    "mysql -u root -p shop",
    "mysql -P3306 --protocol=tcp shop && mkdir -pv a",
    'mysql -p"$DB_PASS" -p$secret',
    "docker run -p 8080:80 -u 1000:1000 mysql",
    "docker login --password-stdin -u jo",
    "curl -u admin http://localhost:8080/",
    "ssh -p 2222 build; sort -u a:b",
    "net user jo /delete",
    "bypass=true, first_pass=fast, PASS=12, tests pass: 120",
    "The customer is identified by name",
    "eb_environment_name_for_staging, web_0a1b2c3d4e5f6a7b8c9d0e1f",
    # Chinese.
    "密码是【⟦plum-77⟧】",
    "密码是【⟦芝麻开门⟧】",
    "密码为「⟦plum-77⟧」，然后登录",
    "密码：（⟦plum-77⟧）",
    "密码【⟦plum-77⟧】",
    "密碼為⟦plum-77⟧",
    "密码：\n⟦plum-77⟧",
    "密码：\u3000⟦plum-77⟧",
    "把密码重置为⟦plum-77⟧",
    "密码是⟦１２３４５６⟧",
    "在密码框中输入⟦plum-77⟧并确定",
    "在“请输入密码，长度8-16位”中输入“⟦walnut⟧”",
    "输入⟦plum-77⟧作为密码",
    "验证码 ⟦482913⟧",
    "验证码⟦482913⟧，5分钟内有效",
    "⟦482913⟧是您的登录验证码",
    "提取码：⟦ab3d⟧",
    "密码为8-16位",
    "密码是6位数字，密码：8~20个字符，密码8-16位",
    "密码为12-128位，密码为10至20位",
    "验证码60秒后重发，验证码为6位，验证码300秒内有效",
    "点击【忘记密码】，再点击【确定】",
    "修改密码【必填】",
    # Other languages.
    "Passwort: ⟦Nussbaum⟧",
    "Das Kennwort lautet ⟦Pflaume77⟧",
    "Mein Passwort ist „⟦Nussbaum⟧“",
    "Mot de passe : ⟦prunier⟧",
    "Le mot de passe est « ⟦prunier⟧ »",
    "Mi contraseña es ⟦ciruela77⟧",
    "A senha é ⟦ameixa77⟧",
    "Wachtwoord: ⟦pruim77⟧",
    "Hasło: ⟦śliwka77⟧",
    "Şifre: ⟦erik77⟧",
    "Пароль: ⟦Слива77⟧",
    "мой пароль ⟦sliva77⟧",
    "Код подтверждения: ⟦482913⟧",
    "パスワードは⟦plum-77⟧です",
    "パスワードは「⟦うめぼし⟧」です",
    "비밀번호는 ⟦plum-77⟧입니다",
    "Mật khẩu là ⟦plum-77⟧",
    "كلمة المرور: ⟦plum-77⟧",
    "Das Passwort ist abgelaufen",
    "Le mot de passe est trop court",
    "La contraseña es demasiado corta",
    "パスワードは8文字以上です",
    "パスワードは8-16文字です",
    "Пароль должен быть длинным",
    # Addresses.
    "Write to ⟦email|josé@example.com⟧.",
    "⟦email|jürgen.müller@bücher.example⟧",
    "⟦email|иван@пример.рф⟧",
    "⟦email|o'neil@example.com⟧",
    "Type '⟦email|jo@example.com⟧' into 'To'",
    "发给⟦email|张伟@example.com⟧",
    "发给⟦email|josé@example.com⟧然后关闭",
    "⟦email|jo@example.com⟧: hello",
    "git clone git@code.example:team/tool.git",
    "scp a.txt deploy@build.example.com:/srv/a",
    "ssh -p 2222 root@build.example.com",
    "ssh://git@code.example/team/tool",
    # Long numbers.
    "打给⟦phone|13500000000⟧",
    "Type ⟦phone|13812345678⟧ into 'To'",
    "Type the phone number ⟦phone|13812345678⟧ in cell B2",
    "张伟 ⟦phone|13812345678⟧ 个人手机",
    "营收为15000000000元",
    "市值是15234567891，共13812345678股",
    "Type 13500000000 in cell B2",
    "Enter '13579246810' into B2",
    "在B2单元格输入13579246810",
    "Set cell B2 to 13579246810",
    "Revenue was 15234567891, or 17179869184 bytes",
]

# The name of a control, and whether what is typed into it is masked.
FIELDS = [
    *(
        (name, True)
        for name in (
            "Type your password|Re-type password|Password for Budget.xlsx|Password (length 8-16)"
            "|User name or password|File password|Password to open|Pass&word:|passwordconfirm|user_pass|pw"
            "|input[type=password]|••••••••|********|One-time code|6-digit code|Ｐａｓｓｗｏｒｄ"
            "|请输入密码，长度8-16位|密码长度8-16位|密碼|短信验证码|Passwort bestätigen|Kennwort|Mot de passe"
            "|Contraseña|Clave|Senha|Wachtwoord|Lösenord|Salasana|Hasło|Heslo|Jelszó|ŞİFRE|Parola|Пароль"
            "|Подтверждение пароля|Κωδικός|パスワード|暗証番号|비밀번호|Mật khẩu|รหัสผ่าน|Kata sandi"
            "|كلمة المرور|סיסמה|पासवर्ड"
        ).split("|")
    ),
    *(
        (name, False)
        for name in (
            "Password hint|Search passwords|Search Password Manager|password.txt - Notepad|Password length"
            "|Passenger name|Passport number|Boarding pass|Shipping|Zip code|token_type|max_tokens|Name *"
            "|Pin to Start|密码提示|搜索密码|Passwort-Hinweis"
        ).split("|")
    ),
]
